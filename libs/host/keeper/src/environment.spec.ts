import { userEnvironment } from './environment';

const GYP = '/usr/lib/node_modules/npm/node_modules/@npmcli/run-script/lib/node-gyp-bin';
const NPM = `/src/covey/node_modules/.bin:/src/node_modules/.bin:/node_modules/.bin:${GYP}`;

test('Covey’s secrets and npm’s variables go, and the user’s stay', () => {
  const own = { HOME: '/h', ANTHROPIC_API_KEY: 'dummy', NPM_TOKEN: 'dummy', COVEY_HOME: '/h/c' };
  const added = { npm_execpath: 'npm', npm_config_prefix: '/usr', INIT_CWD: '/src', NODE: 'node' };
  const secrets = { DATABASE_URL: 'a', REDIS_URL: 'b', COVEY_TOKEN: 'c' };
  expect(userEnvironment({ ...own, ...added, ...secrets })).toEqual(own);
});

test('npm settings are the user’s own when npm did not start Covey', () => {
  const env = { npm_config_cache: '/cache' };
  expect(userEnvironment(env)).toEqual(env);
});

test.each([
  ['npm start', `${NPM}:/usr/bin`, '/usr/bin'],
  ['npx', `/h/.npm/_npx/1a/node_modules/.bin:${NPM}:/usr/bin`, '/usr/bin'],
  ['npx in a project', `/src/covey/node_modules/.bin:${NPM}:/usr/bin`, '/usr/bin'],
  ['npx under npm', `${NPM}:/opt/bin:${NPM}:/usr/bin`, '/opt/bin:/usr/bin'],
  ['the user’s, after', `${NPM}:/ai/node_modules/.bin:/bin`, '/ai/node_modules/.bin:/bin'],
  ['the user’s, before', `/ai/node_modules/.bin:${NPM}:/bin`, '/ai/node_modules/.bin:/bin'],
  ['no npm', '/node_modules/.bin:/bin', '/node_modules/.bin:/bin'],
])('PATH: %s', (_name, PATH, expected) => {
  expect(userEnvironment({ PATH }).PATH).toBe(expected);
});
