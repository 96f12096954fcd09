import * as fc from 'fast-check';
import { applyDelta, applyEvents, EMPTY_TIMELINE, growingItems, openApprovals } from './timeline';

const numbered = (bodies) =>
  bodies.map((body, index) => ({ seq: index + 1, at: '2027-01-01T00:00:00.000Z', ...body }));

/** Applies events, and deltas (which have no `type`), one at a time. */
function play(...steps) {
  return numbered(steps).reduce(
    (timeline, step) => (step.type ? applyEvents(timeline, [step]) : applyDelta(timeline, step)),
    EMPTY_TIMELINE,
  );
}

const prompt = (turnId, queued = false) => ({
  type: 'prompt',
  turnId,
  text: turnId,
  images: [],
  origin: 'person',
  authorId: 'ada',
  queued,
});
const started = (turnId) => ({ type: 'turn.started', turnId });
const begin = (turnId) => [prompt(turnId), started(turnId)];
const ended = (turnId, outcome = 'completed', error?) => ({
  type: 'turn.ended',
  turnId,
  outcome,
  result: '',
  error,
});
const message = (messageId, text) => ({ type: 'message', messageId, text });
const delta = (messageId, offset, text) => ({ kind: 'message', messageId, offset, text });
const tool = (toolCallId, status) => ({ type: 'tool', toolCallId, status, paths: [], diffs: [] });
const asked = (approvalId) => ({ type: 'approval.requested', approvalId, request: {} });
const answered = (approvalId) => ({ type: 'approval.answered', approvalId, authorName: 'Ada' });
const resolved = (approvalId, outcome) => ({ type: 'approval.resolved', approvalId, outcome });

const texts = (timeline) => [...timeline.items, ...growingItems(timeline)].map(({ text }) => text);

describe('deltas', () => {
  it.each([
    ['grow a message', [delta('m', 0, 'He'), delta('m', 2, 'llo')], 'Hello'],
    ['that repeat add nothing twice', [delta('m', 0, 'Hel'), delta('m', 1, 'ello')], 'Hello'],
    ['that start mid-message say so', [delta('m', 3, 'lo'), delta('m', 5, '!')], '…lo!'],
    ['that skip say so', [delta('m', 0, 'H'), delta('m', 4, 'o'), delta('m', 5, '!')], 'H…o!'],
    ['give way to the whole message', [delta('m', 3, 'lo'), message('m', 'Hello')], 'Hello'],
    ['after the whole message are ignored', [message('m', 'Hello'), delta('m', 0, 'He')], 'Hello'],
  ])('%s', (_name, steps, expected) => {
    expect(texts(play(...begin('t'), ...steps))).toEqual(['t', expected]);
  });

  it('stay after the events that they overtook, even those of an earlier turn', () => {
    const timeline = play(
      ...begin('t1'),
      delta('m2', 0, 'Sec'),
      message('m1', 'First'),
      ended('t1'),
      ...begin('t2'),
      delta('m2', 3, 'ond'),
    );
    expect(texts(timeline)).toEqual(['t1', 'First', 't2', 'Second']);
  });

  it('of an interrupted turn do not show in the next', () => {
    const timeline = play(
      ...begin('t1'),
      delta('m', 0, 'Half'),
      ended('t1', 'failed'),
      prompt('t2'),
    );
    expect(texts(timeline)).toEqual(['t1', 't2']);
  });
});

describe('prompts', () => {
  it('that are queued join the chat when their turn starts', () => {
    const before = [...begin('t1'), prompt('t2', true), message('m', 'Done')];
    expect(texts(play(...before))).toEqual(['t1', 'Done']);
    expect(play(...before).queued).toMatchObject([{ turnId: 't2' }]);

    const after = play(...before, ended('t1'), started('t2'));
    expect(texts(after)).toEqual(['t1', 'Done', 't2']);
    expect(after.queued).toEqual([]);
  });

  it('that are cancelled in the queue keep their text, and leave the open turn alone', () => {
    const timeline = play(
      ...begin('t1'),
      tool('a', 'running'),
      prompt('t2', true),
      ended('t2', 'cancelled'),
    );
    expect(timeline.turn).toEqual({ id: 't1', started: true });
    expect(timeline.items.slice(1)).toMatchObject([
      { status: 'running' },
      { text: 't2', unsent: true },
    ]);
  });
});

describe('approvals', () => {
  it.each([
    ['pending', []],
    ['sent', [answered('a')]],
    ['allowed', [answered('a'), resolved('a', 'allowed')]],
    ['withdrawn', [resolved('a', 'withdrawn'), answered('a')]],
    ['withdrawn', [answered('a'), ended('t', 'failed')]],
  ])('are %s after %j', (status, steps) => {
    const timeline = play(...begin('t'), asked('a'), ...steps);
    expect(timeline.items[1]).toMatchObject({ type: 'approval', status });
    expect(openApprovals(timeline)).toHaveLength(['pending', 'sent'].includes(status) ? 1 : 0);
  });
});

describe('tools', () => {
  it('change in place, and an id that a later turn reuses is another call', () => {
    const timeline = play(
      ...begin('t1'),
      tool('a', 'running'),
      { type: 'permission.decided', toolCallId: 'a', decision: 'allow', by: 'rule' },
      message('m', 'Meanwhile'),
      tool('a', 'completed'),
      ended('t1'),
      ...begin('t2'),
      tool('a', 'failed'),
    );
    expect(timeline.items).toMatchObject([
      { type: 'prompt' },
      { status: 'completed', allowedBy: 'rule' },
      { text: 'Meanwhile' },
      { type: 'prompt' },
      { status: 'failed' },
    ]);
  });

  it('and commands stop spinning when their host reports no end', () => {
    const timeline = play(
      ...begin('t'),
      tool('a', 'running'),
      ended('t', 'failed'),
      { type: 'command.started', runId: 'r', purpose: 'check', command: 'npm test' },
      { type: 'session.stopped' },
    );
    expect(timeline.items.slice(1, 3).map(({ status }) => status)).toEqual([
      'cancelled',
      'cancelled',
    ]);
  });
});

it('shows once a failure that the turn, the agent and the job all report', () => {
  const error = { code: 'agent_failed', message: 'It crashed.' };
  const timeline = play(
    ...begin('t'),
    ended('t', 'failed', error),
    { type: 'agent.exited', error },
    { type: 'session.stopped' },
    { type: 'job.status', status: 'failed', error },
  );
  expect(timeline.items.slice(1)).toMatchObject([{ error }, { mark: 'jobFailed' }]);
});

describe('for any events', () => {
  const id = fc.constantFrom('a', 'b', 'c');
  const events = fc
    .array(
      fc.oneof(
        fc.tuple(id, fc.boolean()).map(([turnId, queued]) => prompt(turnId, queued)),
        id.map(started),
        id.map((turnId) => ended(turnId, 'cancelled')),
        id.map((messageId) => message(messageId, messageId)),
        fc.tuple(id, fc.constantFrom('running', 'completed')).map(([a, b]) => tool(a, b)),
        id.map(asked),
        id.map(answered),
        id.map((approvalId) => resolved(approvalId, 'denied')),
        fc.constantFrom({ type: 'session.stopped' }, { type: 'job.status', status: 'cancelled' }),
      ),
      { maxLength: 40, size: 'max' },
    )
    .map(numbered);

  it('batching changes nothing, earlier states are untouched, and keys are unique', () => {
    fc.assert(
      fc.property(events, fc.nat(40), (all, cut) => {
        const first = applyEvents(EMPTY_TIMELINE, all.slice(0, cut));
        const copy = applyEvents(EMPTY_TIMELINE, all.slice(0, cut));
        const whole = applyEvents(first, all.slice(cut));
        expect(whole).toEqual(applyEvents(EMPTY_TIMELINE, all));
        expect(first).toEqual(copy);
        expect(new Set(whole.items.map(({ key }) => key)).size).toBe(whole.items.length);
      }),
      { seed: 7 },
    );
  });

  it('deltas, whenever they come, leave the stored items as they are', () => {
    fc.assert(
      fc.property(events, fc.array(fc.tuple(fc.nat(40), id, fc.nat(5))), (all, noise) => {
        let timeline = EMPTY_TIMELINE;
        for (const event of all) {
          for (const [, messageId, offset] of noise.filter(([seq]) => seq === event.seq)) {
            timeline = applyDelta(timeline, delta(messageId, offset, 'x'));
          }
          timeline = applyEvents(timeline, [event]);
        }
        expect(timeline.items).toEqual(applyEvents(EMPTY_TIMELINE, all).items);
        expect(growingItems(timeline).filter(({ key }) => timeline.places.has(key))).toEqual([]);
      }),
      { seed: 7 },
    );
  });
});

it('keeps the identity of items that a batch does not touch', () => {
  const many = Array.from({ length: 10_000 }, (_, n) => message(`m${n}`, 'text'));
  const events = numbered([...many, tool('a', 'running')]);
  const before = applyEvents(EMPTY_TIMELINE, events.slice(0, -1));
  const after = applyEvents(before, events.slice(-1));
  expect(after.items.filter((item, index) => item !== before.items[index])).toHaveLength(1);
  expect(applyDelta(after, delta('new', 0, 'x')).items).toBe(after.items);
});

it.each([
  ['AskUserQuestion', 'other', 'question', true],
  ['mcp__shop__order', 'other', 'question', undefined],
  ['Bash', 'execute', 'question', undefined],
  ['Skill', 'other', 'permission', undefined],
])('%s (%s) behind a %s only asks: %s', (name, kind, request, onlyAsks) => {
  const { items } = play(
    ...begin('one'),
    { ...tool('call', 'running'), name, kind },
    { ...asked('ask'), request: { kind: request, toolCallId: 'call' } },
    resolved('ask', 'allowed'),
    { ...tool('call', 'completed'), name, kind },
  );
  expect(items[1]).toMatchObject({ status: 'completed', onlyAsks });
});
