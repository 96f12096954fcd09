import { LIMITS } from '@covey/contracts';
import { createOutputs } from '@covey/host/machine';
import { applyPatch } from 'diff';
import * as fc from 'fast-check';
import { jsonBytes } from './bounds';
import { TimelineWriter } from './timeline-writer';

const SEEDED = { seed: 7, numRuns: 100 };

function record(updates, quirks = {}) {
  const events = [];
  const reporter = { emit: (event) => events.push(event), outputs: createOutputs(() => {}) };
  const writer = new TimelineWriter({ reporter, onDelta: () => {} }, quirks, () => {});
  for (const update of updates) writer.write(update);
  return { events, ...writer.settle() };
}

const chunk = (text) => ({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
const call = (fields) => ({ sessionUpdate: 'tool_call', toolCallId: '1', title: 'T', ...fields });
const more = (fields) => ({ sessionUpdate: 'tool_call_update', toolCallId: '1', ...fields });

it('gathers a command’s output into its last event, and ends a call once', () => {
  const output = (data) => more({ _meta: { terminal_output_delta: { data } } });
  const { events } = record([
    call({ kind: 'execute', rawInput: { command: ['bash', '-lc', 'ls'] } }),
    output('a\n'),
    output('b\n'),
    more({ status: 'completed' }),
    more({ status: 'failed' }),
  ]);
  expect(events).toMatchObject([
    { status: 'running', command: 'ls' },
    { status: 'completed', output: { text: 'a\nb\n' } },
  ]);
});

it('keeps an event under 1 MiB whatever the agent sends', () => {
  const huge = '\u0001'.repeat(1_100_000);
  const diffs = Array.from({ length: 500 }, (_, n) => ({
    type: 'diff',
    path: `${n}${huge.slice(0, 3000)}`,
    newText: `${huge.slice(0, 9000)}\n`,
  }));
  const { events } = record([
    call({
      toolCallId: huge,
      title: huge,
      name: huge,
      rawInput: { command: huge },
      content: diffs,
    }),
    { sessionUpdate: 'plan', entries: Array(5000).fill({ content: huge, status: 'pending' }) },
    { sessionUpdate: 'notice', severity: 'info', title: huge },
    chunk(huge),
  ]);
  expect(Math.max(...events.map(jsonBytes))).toBeLessThan(2 ** 20);
  expect(events[0].diffs.reduce((sum, { added }) => sum + added, 0)).toBe(500);
  expect(events[0].command).toMatch(/more characters\]$/);
});

it('splits a long message between characters, and loses none', () => {
  const long = fc.tuple(fc.string({ unit: 'binary', maxLength: 5 }), fc.nat(40_000));
  fc.assert(
    fc.property(fc.array(long, { maxLength: 4 }), (parts) => {
      const chunks = parts.map(([text, times]) => text.repeat(times));
      const texts = record(chunks.map(chunk)).events.map(({ text }) => text);
      expect(texts.join('') === chunks.join('')).toBe(true);
      for (const text of texts) {
        expect(text.isWellFormed()).toBe(true);
        expect(Buffer.byteLength(text)).toBeLessThanOrEqual(LIMITS.messageBytes);
      }
    }),
    { ...SEEDED, numRuns: 30 },
  );
});

it('makes diffs that turn the old text into the new', () => {
  const file = fc
    .array(fc.constantFrom('a\n', 'b\n', '\n', '-c\n', '@@ d\n'), { maxLength: 30 })
    .map((lines) => lines.join(''));
  fc.assert(
    fc.property(file, file, (oldText, newText) => {
      const content = [{ type: 'diff', path: 'f', oldText, newText }];
      const [{ patch }] = record([call({ content })]).events[0].diffs;
      expect(applyPatch(oldText, patch.text)).toBe(newText);
    }),
    SEEDED,
  );
});

it('shows a file that has changed too much to compare as replaced', () => {
  const content = [
    { type: 'diff', path: 'f', oldText: 'a\n'.repeat(3000), newText: 'b\n'.repeat(2500) },
  ];
  expect(record([call({ content })]).events[0].diffs).toMatchObject([
    { added: 2500, removed: 3000 },
  ]);
});

it('tells an error sent as text from a model that writes about one', () => {
  const quirks = { failureChunk: /^Error: \S/ };
  const failureOf = (...texts) => record(texts.map(chunk), quirks).failure;
  expect(failureOf('Looking', 'Error: 400 Bad request')).toBe('Error: 400 Bad request');
  expect(failureOf('Error', ': 400', ' means a bad request')).toBeUndefined();
});
