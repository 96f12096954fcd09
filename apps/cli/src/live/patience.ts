import { setTimeout as delay } from 'node:timers/promises';
import { CoveyError } from '@covey/contracts';

const RETRY_MS = 500;

/** Repeats a request for as long as the server is away. Only for one that is safe to repeat. */
export async function patiently<Result>(
  request: () => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (!(error instanceof CoveyError) || error.code !== 'unavailable') throw error;
      await delay(RETRY_MS, undefined, { signal });
    }
  }
}
