import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { CoveyError } from '@covey/contracts';
import { readIfPresent } from '@covey/host/machine';
import { SURE_TO_EXIT } from '../../launcher/node-flags.mjs';

/** Not `import.meta`, which names a chunk of the bundle. */
export const CLI = String(process.argv[1]);

/**
 * V8 would let each process's heap grow to several times what it holds, and keep that. It would also
 * spend tens of megabytes on optimizing Prisma's WebAssembly, which runs once for each kind of query.
 */
const FRUGAL = [
  '--max-semi-space-size=2',
  '--heap-growing-percent=20',
  '--liftoff-only',
  '--no-concurrent-sparkplug',
];

export function programCommand(name: string, ...args: string[]): [string, ...string[]] {
  return [process.execPath, ...FRUGAL, join(dirname(CLI), `${name}.mjs`), ...args];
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
  // In a group of its own, so that a second Ctrl-C does not leave sessions half stopped.
  const child = spawn(program, [...SURE_TO_EXIT, ...rest], { env, cwd: '/', detached: true });
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  if (code === 0) return stdout;
  throw new CoveyError('internal', `\`${name} ${args[0]}\` failed: ${(stderr || stdout).trim()}`);
}
