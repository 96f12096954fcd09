import { fork } from 'node:child_process';
import { CoveyError, type ErrorCode, toFailure } from '@covey/contracts';
import { progress } from '../output';
import { logPath } from './log-file';
import { CLI } from './programs';

/** Whoever waits for a start. */
export interface Audience<Result> {
  tell(this: void, text: string): void;
  ready(result: Result, isSupervising: boolean): void;
  failed(error: unknown): void;
}

type Message<Result> =
  { text: string } | { result: Result } | { failure: { code: ErrorCode; message: string } };

/** Runs `covey ARGS` in the background, and shows its progress until it is ready. */
export function startDetached<Result>(home: string, args: string[]): Promise<Result> {
  const child = fork(CLI, args, {
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  return new Promise((resolve, reject) => {
    child.on('error', reject);
    child.on('message', (message: Message<Result>) => {
      if ('text' in message) return progress(message.text);
      child.disconnect();
      child.unref();
      if ('result' in message) resolve(message.result);
      else reject(new CoveyError(message.failure.code, message.failure.message));
    });
    child.on('disconnect', () => {
      const log = logPath(home, 'supervisor');
      reject(new CoveyError('internal', `Covey ended before it was ready. See ${log}.`));
    });
  });
}

/** The other end of `startDetached`. Undefined in any other process. */
export function audienceOfDetached<Result>(): Audience<Result> | undefined {
  if (!process.send) return undefined;
  // Whoever interrupts `--detach` before it is ready wants nothing left running.
  const abandon = (): void => void process.kill(process.pid, 'SIGTERM');
  process.once('disconnect', abandon);

  const send = (message: Message<Result>): void => {
    if (!('text' in message)) process.off('disconnect', abandon);
    if (process.connected) process.send?.(message, () => undefined);
  };
  return {
    tell: (text) => send({ text }),
    ready: (result) => send({ result }),
    failed: (error) => send({ failure: toFailure(error) }),
  };
}
