import { isAbsolute } from 'node:path';
import { CoveyError, LIMITS } from '@covey/contracts';
import { destination, type Logger, pino } from 'pino';

export interface Settings {
  home: string;
  tools: string;
  outboxBytes: number;
}

export function readSettings(): Settings {
  const outboxBytes = Number(process.env.COVEY_OUTBOX_BYTES ?? LIMITS.outboxBytes);
  if (!Number.isSafeInteger(outboxBytes) || outboxBytes < 1) {
    throw new CoveyError('invalid_request', 'COVEY_OUTBOX_BYTES must be a whole number above 0.');
  }
  return { home: folderNamedBy('COVEY_HOME'), tools: folderNamedBy('COVEY_TOOLS'), outboxBytes };
}

function folderNamedBy(variable: string): string {
  const path = process.env[variable];
  if (path && isAbsolute(path)) return path;
  throw new CoveyError('invalid_request', `Set ${variable} to the absolute path of a folder.`);
}

export function createLogger(name: string, descriptor: number): Logger {
  const stream = destination({ fd: descriptor, sync: true, maxLength: 1024 * 1024 });
  // A log that can't be written, to a full disk say, is no reason to end a session.
  stream.on('error', () => undefined);
  return pino({ name, level: process.env.COVEY_LOG_LEVEL ?? 'info' }, stream);
}
