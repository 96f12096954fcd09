import { HostFrame, LINK_VERSION, OutboxRecord } from '@covey/contracts';
import { parseJson, storable, validate } from '@covey/server/platform';

const UNSTORABLE_ESCAPE = /\\u(0000|d[89a-f])/i;

export class WrongVersion extends Error {}

function unreadable(): OutboxRecord {
  const text = 'The machine reported an event that this server can’t read.';
  const event = { type: 'notice', level: 'warning', text } as const;
  return { kind: 'event', at: new Date().toISOString(), event };
}

export function parseHostFrame(text: string): HostFrame {
  const json = parseJson(text);
  const value = UNSTORABLE_ESCAPE.test(text) ? storable(json) : json;
  const { type, version, records } = (value ?? {}) as Record<string, unknown>;
  // Checked first, because another version's hello may have another shape.
  if (type === 'hello' && version !== LINK_VERSION) {
    throw new WrongVersion(
      `The server speaks link version ${LINK_VERSION}. Install the same Covey here.`,
    );
  }
  const parsed = HostFrame.safeParse(value);
  if (parsed.success) return parsed.data;

  // A host sends a batch until it is committed, so refusing one record would block all after it.
  if (!Array.isArray(records)) return validate(HostFrame, value);
  const readable = records.map((record) => OutboxRecord.safeParse(record).data ?? unreadable());
  return validate(HostFrame, { ...(value as object), records: readable });
}
