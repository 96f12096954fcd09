import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';

/** @type {NodeJS.Signals[]} */
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'];

/**
 * Until the child ends, it gets this process's signals.
 * @param {import('node:child_process').ChildProcess} child
 * @param {{ thenEnd?: boolean }} [options] with `thenEnd`, a signal also ends this process after it
 * @returns {void}
 */
export function passSignalsTo(child, { thenEnd = false } = {}) {
  /** @type {NodeJS.Signals | undefined} */
  let received;
  /** @param {NodeJS.Signals} signal */
  const pass = (signal) => {
    received = signal;
    child.kill(signal);
  };
  for (const signal of SIGNALS) process.on(signal, pass);
  child.once('exit', () => {
    for (const signal of SIGNALS) process.off(signal, pass);
    if (thenEnd && received) endBy(received);
  });
}

/**
 * Runs a program on this process's terminal. Returns if it succeeds, and otherwise ends as it did.
 * @param {string} program
 * @param {string[]} args
 * @param {{ env?: NodeJS.ProcessEnv, cwd?: string }} [options]
 * @returns {Promise<void>}
 */
export async function handOver(program, args, options) {
  const child = spawn(program, args, { ...options, stdio: 'inherit' });
  passSignalsTo(child);
  const [code, signal] = await once(child, 'exit');
  if (signal) endBy(signal);
  if (code !== 0) process.exit(code);
}

/**
 * @param {NodeJS.Signals} signal
 * @returns {never}
 */
function endBy(signal) {
  process.kill(process.pid, signal);
  // Node ignores some signals, such as SIGPIPE.
  process.exit(128 + constants.signals[signal]);
}
