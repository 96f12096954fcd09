import { parseHostFrame } from './frames';

const at = '2027-01-02T03:04:05.000Z';
const batch = (...events) =>
  JSON.stringify({
    type: 'batch',
    sessionId: 's',
    producer: 'p',
    first: 1,
    records: events.map((event) => ({ kind: 'event', at, event })),
  });
const eventsOf = (text) => parseHostFrame(text).records.map(({ event }) => event);
const message = (text) => ({ type: 'message', messageId: 'm', text });

it('replaces only what Postgres can’t store', () => {
  expect(eventsOf(batch(message('a\0b \ud83d 😀 \\u0000')))).toEqual([message('a␀b � 😀 \\u0000')]);
});

it('keeps the numbering around a record that it can’t read', () => {
  const forged = { type: 'job.reviewed', jobId: 'j', review: 'accepted' };
  expect(eventsOf(batch(message('a'), forged, message('b'))).map(({ type }) => type)).toEqual([
    'message',
    'notice',
    'message',
  ]);
});

it.each([
  ['null', /expected object/],
  ['{', /not JSON/],
  ['['.repeat(65) + ']'.repeat(65), /64 levels/],
])('refuses %.10s', (text, reason) => {
  expect(() => parseHostFrame(text)).toThrow(reason);
});
