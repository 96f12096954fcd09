import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/**
 * A pid alone may come to mean another process. With its start time, it can't.
 * @typedef {{ pid: number, started: string }} ProcessIdentity
 */

/**
 * @param {number} pid
 * @returns {ProcessIdentity | undefined} undefined if it has ended
 */
export function identify(pid) {
  try {
    const [state = 'Z', ...time] = process.platform === 'linux' ? askProc(pid) : askPs(pid);
    return state.startsWith('Z') ? undefined : { pid, started: time.join('-') };
  } catch {
    return undefined;
  }
}

/**
 * @param {ProcessIdentity} identity
 * @returns {boolean}
 */
export function isRunning({ pid, started }) {
  const now = identify(pid);
  return now !== undefined && now.started === started;
}

/**
 * Small Linux images have no `ps`.
 * @param {number} pid
 * @returns {(string | undefined)[]} the state, then the start time
 */
function askProc(pid) {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return [fields[0], readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim(), fields[19]];
}

/**
 * @param {number} pid
 * @returns {string[]} the state, then the start time
 */
function askPs(pid) {
  const args = ['-o', 'state=', '-o', 'lstart=', '-p', String(pid)];
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  return execFileSync('/bin/ps', args, { env, encoding: 'utf8', stdio: 'pipe' })
    .trim()
    .split(/[\s:]+/);
}
