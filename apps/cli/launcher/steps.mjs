import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lockHolder, tryLock } from './lock.mjs';
import { passSignalsTo } from './hand-over.mjs';

const KEPT_OUTPUT = 8_000;
const LOCK_POLL_MS = 200;

/**
 * Shows a slow piece of work on standard error, with the time that it has taken.
 * @template T
 * @param {string} title
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
export async function step(title, work) {
  const began = Date.now();
  const { stderr } = process;
  const elapsed = () => `  ${Math.round((Date.now() - began) / 1000)} s`;
  stderr.write(`${title}…\n`);
  const ticker = stderr.isTTY ? setInterval(() => stderr.write(`${elapsed()}\r`), 1000) : undefined;
  try {
    const result = await work();
    stderr.write(`  done in ${elapsed().trim()}\n`);
    return result;
  } finally {
    clearInterval(ticker);
  }
}

/**
 * Runs a program, and shows what it printed only if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {{ env?: NodeJS.ProcessEnv, cwd?: string }} [options]
 * @returns {Promise<void>}
 */
export async function runQuietly(program, args, options) {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => (output = (output + text).slice(-KEPT_OUTPUT)));
  }
  passSignalsTo(child, { thenEnd: true });
  const [code, signal] = await once(child, 'close');
  if (code === 0) return;
  const command = [basename(program), ...args].join(' ');
  throw new Error(`\`${command}\` ended with ${code ?? signal}:\n${output.trimEnd()}`);
}

/**
 * Does the work once no other process is doing it.
 * @param {string} lock
 * @param {() => Promise<void>} work
 * @returns {Promise<void>}
 */
export async function takeTurns(lock, work) {
  let release = tryLock(lock);
  const other = release ? undefined : lockHolder(lock);
  if (other) process.stderr.write(`Waiting for process ${other.pid}, which is setting Covey up…\n`);
  while (!release) {
    await sleep(LOCK_POLL_MS);
    release = tryLock(lock);
  }
  try {
    await work();
  } finally {
    release();
  }
}
