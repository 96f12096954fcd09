import { type HostEvent, OutboxRecord } from '@covey/contracts';

export const MAX_RECORD_BYTES = 1024 * 1024;

const SHORTENED = '… [shortened by Covey]';

export interface EncodedRecord {
  record: OutboxRecord;
  json: string;
}

export function eventRecord(event: HostEvent): OutboxRecord {
  return { kind: 'event', at: new Date().toISOString(), event };
}

/**
 * The server closes the link on a record that it can't take, and the outbox would send it again
 * for ever. So a long event is shortened, and anything invalid becomes a notice that says so.
 */
export function encodeRecord(candidate: unknown): EncodedRecord {
  const { data: record, error } = OutboxRecord.safeParse(candidate);
  if (error) {
    const [issue] = error.issues;
    return lostRecord(`it was not valid (${issue?.path.join('.')}: ${issue?.message})`);
  }
  const json = JSON.stringify(record);
  if (Buffer.byteLength(json) <= MAX_RECORD_BYTES) return { record, json };

  // Long enough to leave every id and timestamp whole.
  const shortest = 128;
  for (let limit = MAX_RECORD_BYTES / 2; record.kind === 'event' && limit >= shortest; limit /= 2) {
    const short = JSON.stringify(record, (_key, value: unknown) => shorten(value, limit));
    if (Buffer.byteLength(short) <= MAX_RECORD_BYTES) return encodeRecord(JSON.parse(short));
  }
  return lostRecord('it was too large');
}

export function decodeRecord(json: string): EncodedRecord {
  try {
    return encodeRecord(JSON.parse(json));
  } catch {
    return lostRecord('it was damaged on disk');
  }
}

function shorten(value: unknown, limit: number): unknown {
  if (Array.isArray(value)) return value.slice(0, limit / 8);
  if (typeof value !== 'string' || value.length <= limit) return value;
  return value.slice(0, limit).toWellFormed() + SHORTENED;
}

function lostRecord(reason: string): EncodedRecord {
  const text = `An event of this session is missing, because ${reason.slice(0, 500)}.`;
  return encodeRecord(eventRecord({ type: 'notice', level: 'error', text }));
}
