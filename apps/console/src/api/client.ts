import { createClient } from '@covey/client';
import { CoveyError, type ErrorCode } from '@covey/contracts';

/** The API serves the console. Pages are also rendered at build time, where nothing is fetched. */
export const ORIGIN = typeof location === 'undefined' ? '' : location.origin;

export const api = createClient({ url: ORIGIN });

export function hasCode(error: unknown, code: ErrorCode): boolean {
  return error instanceof CoveyError && error.code === code;
}
