import { isAbsolute } from 'node:path';
import { CoveyError } from '@covey/contracts';
import { destination, type Logger, pino } from 'pino';

export interface Settings {
  home: string;
  tools: string;
}

export function readSettings(): Settings {
  return { home: folderNamedBy('COVEY_HOME'), tools: folderNamedBy('COVEY_TOOLS') };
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
