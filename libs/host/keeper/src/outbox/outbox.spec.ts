import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HostFrame, LIMITS } from '@covey/contracts';
import { scratchFolder } from '@covey/testing';
import * as fc from 'fast-check';
import { hasOutbox, Outbox } from './outbox';
import { eventRecord } from './record';

let root;
let folder;
beforeEach(() => (folder = root = scratchFolder()));
afterEach(() => rmSync(root, { recursive: true }));

const open = (segmentBytes) =>
  new Outbox(folder, { onChange() {}, onDiskError() {}, segmentBytes });
const notice = (text) => eventRecord({ type: 'notice', level: 'info', text });
const segmentFiles = () =>
  readdirSync(join(folder, 'outbox'))
    .sort((a, b) => parseInt(a) - parseInt(b))
    .map((name) => join(folder, 'outbox', name));

/** Keeps records as the server does: in order, with no gaps, dropping repeats. */
class Server {
  records = [];
  cursors = new Map();

  store(batch) {
    const records = batch.records.map((json) => JSON.parse(json));
    const frame = HostFrame.parse({ type: 'batch', sessionId: 's', ...batch, records });
    expect(Buffer.byteLength(JSON.stringify(frame))).toBeLessThan(LIMITS.bodyBytes / 2);
    const cursor = this.cursors.get(batch.producer) ?? 0;
    expect(batch.first).toBeLessThanOrEqual(cursor + 1);
    this.records.push(...records.slice(cursor + 1 - batch.first));
    this.cursors.set(batch.producer, Math.max(cursor, batch.first + records.length - 1));
    return this.cursors.get(batch.producer);
  }

  drain(outbox) {
    for (let batch; (batch = outbox.nextBatch());) outbox.commit(batch.producer, this.store(batch));
    return this.records;
  }
}

test('through any crashes and lost answers, each record arrives once, in order', () => {
  const action = fc.constantFrom(
    ...['event', 'event', 'event', 'prompt', 'end', 'deliver', 'lose the answer', 'retire'],
    ...['crash', 'crash in a line', 'crash in a new segment'],
  );
  let run = 0;
  fc.assert(
    fc.property(fc.array(action, { minLength: 20, maxLength: 50 }), (actions) => {
      folder = join(root, String(run++));
      const server = new Server();
      const written = [];
      const expected = { lastCommand: 0, turns: [] };
      let outbox = open(250);
      const append = (record, undertaking) => {
        written.push(record);
        outbox.append(record, undertaking);
      };

      for (const [step, what] of actions.entries()) {
        const batch = outbox.nextBatch();
        if (what === 'event') append(notice(`\t${step}\n中`));
        if (what === 'prompt') {
          expected.turns.push(`t${step}`);
          expected.lastCommand = step + 1;
          append({ kind: 'ack', seq: step + 1 }, { type: 'prompt', turnId: `t${step}`, dir: '/' });
        }
        if (what === 'end' && expected.turns.length > 0) {
          const turnId = expected.turns.shift();
          append(eventRecord({ type: 'turn.ended', turnId, outcome: 'completed', result: '' }));
        }
        if (what === 'deliver' && batch) outbox.commit(batch.producer, server.store(batch));
        if (what === 'lose the answer' && batch) server.store(batch);
        if (what === 'retire' && !batch && expected.turns.length === 0) {
          outbox.retire();
          outbox = open(250);
        }
        if (what === 'crash in a line') {
          appendFileSync(segmentFiles().at(-1), '{"kind":"ack","seq":999}\t{"type":"stop"}');
        }
        if (what === 'crash in a new segment') {
          const index = parseInt(segmentFiles().at(-1).split('/').at(-1)) + 1;
          writeFileSync(join(folder, 'outbox', `${index}.torn.log`), '{"lastComm');
        }
        if (what.startsWith('crash')) outbox = open(250);
        expect(outbox.ledger).toMatchObject({ ...expected, stops: 0 });
      }

      expect(server.drain(outbox)).toEqual(written);
      expect(outbox.bytes).toBe(0);
      expect(segmentFiles()).toHaveLength(1);
      outbox.retire();
    }),
    { seed: 7, numRuns: 60 },
  );
});

test('records stay until they are committed, and only their own producer commits them', () => {
  const outbox = open();
  for (const text of ['a', 'b', 'c']) outbox.append(notice(text));
  const batch = outbox.nextBatch();
  outbox.commit('another', 3);
  expect(outbox.nextBatch()).toEqual(batch);
  outbox.commit(batch.producer, 2);
  outbox.commit(batch.producer, 1);
  expect(outbox.nextBatch()).toEqual({ ...batch, first: 3, records: batch.records.slice(2) });
});

test('a large backlog is counted, and leaves in frames that the server takes', () => {
  const outbox = open();
  for (let n = 0; n < 40; n++) outbox.append(notice(`${n} ${'中'.repeat(100_000)}`));
  expect(outbox.bytes).toBeGreaterThan(12_000_000);
  expect(open().bytes).toBeGreaterThan(12_000_000);
  const numbers = new Server().drain(open()).map(({ event }) => parseInt(event.text));
  expect(numbers).toEqual([...Array(40).keys()]);
});

test('an oversized event is shortened, and still ends its turn', () => {
  const outbox = open();
  outbox.append({ kind: 'ack', seq: 1 }, { type: 'prompt', turnId: 't', dir: '/' });
  const result = '😀\u0001'.repeat(2_000_000);
  outbox.append(eventRecord({ type: 'turn.ended', turnId: 't', outcome: 'completed', result }));
  const entries = Array(200_000).fill({ text: 'step', status: 'pending' });
  outbox.append(eventRecord({ type: 'plan', entries }));

  const [, ended, plan] = new Server().drain(outbox);
  expect(ended.event.result).toMatch(/^😀.*shortened by Covey]$/s);
  expect(plan.event.entries.length).toBeGreaterThan(1000);
  expect(outbox.ledger.turns).toEqual([]);
});

test('an invalid or damaged record becomes a notice, and those after it arrive', () => {
  const before = open();
  before.append(eventRecord({ type: 'usage', costUsd: -1, estimated: true }));
  before.append(notice('to be damaged'));
  before.append(notice('after'));
  const [file] = segmentFiles();
  writeFileSync(file, readFileSync(file, 'utf8').replace('to be damaged"', '\0\0\0'));

  expect(new Server().drain(open()).map(({ event }) => event.text)).toEqual([
    expect.stringContaining('not valid (event.costUsd'),
    expect.stringContaining('damaged on disk'),
    'after',
  ]);
});

test('a retired outbox leaves only the last command’s number and the conversation', () => {
  const outbox = open();
  outbox.append({ kind: 'ack', seq: 4 }, { type: 'open', dir: '/' });
  const settings = { models: [], modes: [], images: false };
  outbox.append(
    eventRecord({ type: 'agent.ready', conversationId: 'c', conversation: 'new', settings }),
  );
  outbox.retire();
  expect(hasOutbox(folder)).toBe(false);
  expect(readdirSync(folder)).toEqual(['summary.json']);
  expect(open().ledger).toMatchObject({
    lastCommand: 4,
    conversationId: 'c',
    agentExpected: false,
  });
});
