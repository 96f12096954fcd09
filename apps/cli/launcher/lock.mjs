// A lock is a folder that holds one file, named after its holder. A rename succeeds only onto an
// empty folder, and clearing a dead holder removes only that holder's file, so nothing can race.
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { identify, isRunning } from './process-identity.mjs';

/**
 * @param {string} lock
 * @returns {(() => void) | undefined} what releases it, or undefined if a live process holds it
 */
export function tryLock(lock) {
  for (const name of namesIn(lock)) {
    if (!isRunning(holderNamed(name))) rmSync(join(lock, name), { force: true });
  }
  const name = `${process.pid}@${identify(process.pid)?.started}`;
  const draft = `${lock}.${process.pid}`;
  mkdirSync(draft, { recursive: true });
  writeFileSync(join(draft, name), '');
  try {
    renameSync(draft, lock);
    return () => rmSync(join(lock, name), { force: true });
  } catch (error) {
    rmSync(draft, { recursive: true });
    const { code } = /** @type {NodeJS.ErrnoException} */ (error);
    if (code === 'ENOTEMPTY' || code === 'EEXIST') return undefined;
    throw error;
  }
}

/**
 * @param {string} lock
 * @returns {import('./process-identity.mjs').ProcessIdentity | undefined}
 */
export function lockHolder(lock) {
  return namesIn(lock).map(holderNamed).find(isRunning);
}

/**
 * @param {string} name
 * @returns {import('./process-identity.mjs').ProcessIdentity}
 */
function holderNamed(name) {
  const [pid, started = ''] = name.split('@');
  return { pid: Number(pid), started };
}

/**
 * @param {string} lock
 * @returns {string[]}
 */
function namesIn(lock) {
  try {
    return readdirSync(lock);
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code === 'ENOENT') return [];
    throw error;
  }
}
