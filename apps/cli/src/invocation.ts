/** How to call Covey again. Whoever came by `npm start` or `npx` may have no `covey` on their PATH. */
export const COVEY = ['start', 'npx'].includes(process.env.npm_lifecycle_event ?? '')
  ? 'npx covey'
  : 'covey';
