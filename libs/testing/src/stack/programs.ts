import { dirname, resolve } from 'node:path';

/** The command that runs one of the built programs. Tests and benchmarks run at the root. */
export function program(name: string, ...args: string[]): [string, ...string[]] {
  return [process.execPath, resolve('dist', `${name}.mjs`), ...args];
}

/** An environment with nothing of the developer's in it. */
export function cleanEnv(home: string): Record<string, string> {
  return {
    HOME: home,
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    LANG: 'C.UTF-8',
    COVEY_EMBEDDING_MODEL: 'off',
    npm_config_update_notifier: 'false',
  };
}
