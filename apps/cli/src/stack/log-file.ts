import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { homePaths } from '@covey/host/machine';

export const LOG_LIMIT_BYTES = 5 * 2 ** 20;

export function logPath(home: string, name: string): string {
  return join(homePaths(home).logs, `${name}.log`);
}

/** Appends to a log. A full one becomes `NAME.log.1`, in place of the one before it. */
export function appendLog(home: string, name: string, text: string): void {
  const file = logPath(home, name);
  try {
    const size = statSync(file, { throwIfNoEntry: false })?.size;
    if (size === undefined) mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    else if (size + Buffer.byteLength(text) > LOG_LIMIT_BYTES) renameSync(file, `${file}.1`);
    appendFileSync(file, text, { mode: 0o600 });
  } catch {
    // A full disk costs log lines. It must not end the supervisor.
  }
}
