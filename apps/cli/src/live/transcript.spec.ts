import { stripVTControlCharacters } from 'node:util';
import * as fc from 'fast-check';
import { Transcript } from './transcript';

const started = { type: 'turn.started', turnId: 't' };

function render(steps, options = {}) {
  let written = '';
  const transcript = new Transcript((text) => (written += text), options);
  for (const step of steps) {
    if (typeof step === 'string') transcript.note(step);
    else if ('type' in step) transcript.event(step);
    else transcript.delta(step);
    transcript.caughtUp();
  }
  transcript.flush();
  return stripVTControlCharacters(written);
}

const delta = (offset, text, messageId = 'm') => ({ kind: 'message', messageId, offset, text });
const message = (text, messageId = 'm') => ({ type: 'message', messageId, text });
const output = (text) => ({ text, bytes: text.length });
const tool = (fields) => ({
  type: 'tool',
  toolCallId: 't',
  kind: 'execute',
  title: 'Terminal',
  paths: [],
  diffs: [],
  ...fields,
});

describe('messages', () => {
  test('are written as their deltas come', () => {
    const written = [];
    const transcript = new Transcript((text) => written.push(text));
    transcript.event(started);
    transcript.delta(delta(0, 'Hel'));
    transcript.delta(delta(3, 'lo'));
    expect(written).toEqual(['Hel', 'lo']);
    transcript.event(message('Hello there'));
    expect(written.join('')).toBe('Hello there\n');
  });

  test('lose no colour code’s remains, and no half of an emoji, to a delta’s edge', () => {
    const written = [];
    const transcript = new Transcript((text) => written.push(text));
    transcript.event(started);
    for (const piece of [delta(0, 'a\x1b[3'), delta(4, '1mb\ud83d'), delta(8, '\ude00')]) {
      transcript.delta(piece);
    }
    expect(written).toEqual(['a', 'b', '😀']);
  });

  test('go on after a note, without starting again', () => {
    expect(render([started, delta(0, 'one'), 'NOTE', message('one\ntwo')])).toBe(
      'one\nNOTE\ntwo\n',
    );
  });

  test('go on streaming when a queued turn is cancelled', () => {
    const ended = { type: 'turn.ended', turnId: 'queued', outcome: 'cancelled', result: '' };
    const steps = [started, delta(0, 'one'), ended, delta(3, ' two')];
    expect(render(steps)).toBe('one two\nThe turn was cancelled.\n');
  });

  test('that were cut off do not hold up the end of the turn', () => {
    const error = { code: 'interrupted', message: 'It was interrupted.' };
    const ended = { type: 'turn.ended', turnId: 't', outcome: 'failed', result: '', error };
    const steps = [
      started,
      delta(0, 'half'),
      ended,
      delta(0, 'next', 'n'),
      { type: 'agent.exited', error },
      started,
    ];
    expect(render(steps)).toBe('half\n✗ It was interrupted.\nnext\n');
  });

  test('are each written once and whole, however deltas and events interleave', () => {
    const pieces = fc.array(fc.constantFrom('a', 'bc', ' ', '\n', '好', '\ud83d\ude00'), {
      maxLength: 8,
    });
    const story = fc.array(pieces, { minLength: 1, maxLength: 5 }).chain((messages) => {
      const texts = messages.map((parts, index) => [`<${index}:`, ...parts, '>']);
      const events = texts.flatMap((parts, index) => [
        message(parts.join(''), `m${index}`),
        { type: 'notice', level: 'info', text: `notice ${index}` },
      ]);
      const deltas = texts.flatMap((parts, index) =>
        parts.map((text, at) => delta(parts.slice(0, at).join('').length, text, `m${index}`)),
      );
      return fc.record({
        texts: fc.constant(texts.map((parts) => parts.join(''))),
        events: fc.constant(events),
        deltas: fc.oneof(
          fc.constant(deltas),
          fc.subarray(deltas),
          fc.shuffledSubarray([...deltas, ...deltas]),
        ),
        eventFirst: fc.array(
          fc.nat(3).map((roll) => roll === 0),
          { minLength: 40, maxLength: 40 },
        ),
      });
    });
    fc.assert(
      fc.property(story, ({ texts, events, deltas, eventFirst }) => {
        const queues = [[started, ...events], [...deltas]];
        const steps = [];
        while (queues.some((queue) => queue.length > 0)) {
          const [first, second] = eventFirst[steps.length % 40] ? queues : queues.toReversed();
          steps.push(first.shift() ?? second.shift());
        }
        const written = render(steps);
        expect(written.match(/<[^<>]*>/g).sort()).toEqual(texts);
        expect(written.replace(/<[^<>]*>\n/g, '')).toBe(
          texts.map((_, n) => `notice ${n}\n`).join(''),
        );
      }),
      { seed: 2, numRuns: 500 },
    );
  });
});

test('a tool is announced once, and its output is cut short', () => {
  const lines = Array.from({ length: 30 }, (_, n) => `line ${n}`).join('\n');
  const steps = [
    tool({ status: 'running' }),
    tool({ status: 'running', command: 'npm test' }),
    tool({ status: 'running', command: 'npm test' }),
    tool({ status: 'completed', command: 'npm test', output: output(lines) }),
  ];
  expect(render(steps)).toBe('● $ npm test\n  line 0\n  line 1\n  line 2\n  line 3\n  … 26 more\n');
});

test('a plan is shown once, and then only what has moved', () => {
  const plan = (...statuses) => ({
    type: 'plan',
    entries: statuses.map((status, n) => ({ text: `step ${n}`, status })),
  });
  const steps = [
    plan('in_progress', 'pending'),
    plan('completed', 'pending'),
    plan('completed', 'pending'),
  ];
  expect(render(steps)).toBe('● Plan 0/2\n  [>] step 0\n  [ ] step 1\n● Plan 1/2\n  [x] step 0\n');
});

test('an edit shows its diff', () => {
  const diffs = [
    { path: 'a.js', added: 1, removed: 1, patch: output('@@ -1 +1 @@\n-old\n+new\n') },
  ];
  expect(render([tool({ status: 'completed', kind: 'edit', title: 'Edit a.js', diffs })])).toBe(
    '● Edit a.js\n  a.js +1 -1\n  @@ -1 +1 @@\n  -old\n  +new\n',
  );
});

test('a failed check shows the end of its output', () => {
  const text = Array.from({ length: 100 }, (_, n) => `line ${n}`).join('\n');
  const result = { command: 'npm test', exitCode: 1, durationMs: 1200, output: output(text) };
  const written = render([{ type: 'command.finished', runId: 'r', purpose: 'check', result }]);
  expect(written).toMatch(/line 99\n✗ Check failed with exit 1 in 1.2s\n$/);
  expect(written).not.toContain('line 79');
});

test('an approval counts only once the machine has resolved it', () => {
  const request = { kind: 'permission', title: 'Run', command: 'make', paths: [], diffs: [] };
  const steps = [
    { type: 'approval.requested', approvalId: 'a', request },
    { type: 'approval.answered', approvalId: 'a', authorId: 'u', authorName: 'Ada' },
  ];
  const resolved = (outcome) => ({ type: 'approval.resolved', approvalId: 'a', outcome });
  expect(render(steps)).toBe('');
  expect(render([...steps, resolved('allowed')])).toBe('✓ Allowed by Ada: make\n');
  expect(render([...steps, resolved('withdrawn')])).toBe('Withdrawn: make\n');
});

test('a turn’s cost is an estimate if any part of it is', () => {
  const steps = [
    { type: 'usage', costUsd: 0.25, estimated: true },
    { type: 'usage', costUsd: 0.5, estimated: false },
    { type: 'turn.ended', turnId: 't', outcome: 'completed', result: '' },
  ];
  expect(render(steps, { turnCosts: true })).toBe('This turn cost $0.75 (estimate).\n');
});

test('a job says why it waits', () => {
  const status = { type: 'job.status', status: 'queued', attempt: 1, waitingFor: 'slot' };
  expect(render([status])).toBe('Waiting for a free slot on its machine.\n');
});
