import { createContext, use } from 'react';

export const RootContext = createContext('');

/** Gives a function that leaves the session's folder out of a path, or of a title that has one. */
export function useShortPaths(): (text: string) => string {
  const root = use(RootContext);
  return (text) =>
    text
      .split(`${root}/`)
      .reduce((shown, rest) => (/(^|[\s`'"(])$/.test(shown) ? shown : `${shown}${root}/`) + rest);
}
