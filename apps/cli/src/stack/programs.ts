import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { CoveyError } from '@covey/contracts';
import { readIfPresent } from '@covey/host/machine';

/** Not `import.meta`, which names a chunk of the bundle. */
export const CLI = String(process.argv[1]);

/** V8 would let each process's young generation grow to tens of megabytes, and keep them. */
export const SMALL_HEAP = '--max-semi-space-size=4';

export function programCommand(name: string, ...args: string[]): [string, ...string[]] {
  return [process.execPath, SMALL_HEAP, join(dirname(CLI), `${name}.mjs`), ...args];
}

export function currentBuild(): string | undefined {
  return readIfPresent(join(dirname(CLI), '.built'));
}

/** Runs one of the programs in `dist/` to its end, and returns its standard output. */
export async function runProgram(
  name: string,
  args: string[],
  env: NodeJS.ProcessEnv,
): Promise<string> {
  const [program, ...rest] = programCommand(name, ...args);
  try {
    return (await promisify(execFile)(program, rest, { env, cwd: '/' })).stdout;
  } catch (cause) {
    const { stderr, stdout, message } = cause as Error & { stderr?: string; stdout?: string };
    const reason = (stderr || stdout || message).trim();
    throw new CoveyError('internal', `\`${name} ${args[0]}\` failed: ${reason}`, { cause });
  }
}
