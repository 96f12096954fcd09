import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = process.env.COVEY_ROOT ?? join(dirname(fileURLToPath(import.meta.url)), '../../../..');

/** The command that runs one of the built programs. */
export function program(name: string, ...args: string[]): [string, ...string[]] {
  return [process.execPath, join(ROOT, 'dist', `${name}.mjs`), ...args];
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
