import { join } from 'node:path';
import { eventually, isRunning, parentOf, Repo, script, useStack } from '@covey/testing';

const stack = useStack();

const numbered = (from, to) => Array.from({ length: to - from + 1 }, (_, n) => `line ${from + n}`);
const saying = (from, to) => numbered(from, to).map((say) => ({ say }));

/** A job whose agent talks before, during and after a fault, and then needs an approval. */
async function startTalkativeJob(user, machine) {
  const repo = machine.repo();
  const signals = new Repo(`${repo.dir}-signals`);
  const steps = [
    ...saying(1, 50),
    { waitFor: join(signals.dir, 'struck') },
    ...saying(51, 100),
    { detach: join(signals.dir, 'said') },
    { run: 'echo once >> count.txt' },
    ...saying(101, 150),
  ];
  const request = {
    agent: 'scripted',
    host: machine.id,
    dir: repo.dir,
    verify: ['test -f count.txt'],
  };
  const job = await user.client.submitJob({ ...request, prompt: script(steps) });
  const stream = user.stream();
  const seen = [];
  stream.watch(job.sessionId, 0, { onEvents: (events) => seen.push(...events) });
  await user.event(job.sessionId, 'message');

  return {
    job,
    async goOn() {
      signals.write({ struck: '' });
      await eventually('the agent to go on', () => signals.read('said'));
    },
    async expectWholeEnding() {
      try {
        await user.client.answerApproval({
          id: (await user.approval(job.sessionId)).id,
          decision: 'allow',
        });
        const ended = await user.jobEnd(job.id);
        const timeline = await user.timeline(job.sessionId);
        await eventually('the viewer to catch up', () => seen.length >= timeline.length);

        expect(ended).toMatchObject({ status: 'succeeded', attempt: 1, result: 'line 150' });
        expect(await user.messages(job.sessionId)).toEqual(numbered(1, 150));
        expect(timeline.map(({ seq }) => seq)).toEqual(timeline.map((_, index) => index + 1));
        expect(timeline.filter(({ type }) => type === 'turn.started')).toHaveLength(1);
        expect(seen).toEqual(timeline);
        expect(repo.git('show', `${ended.branch}:count.txt`)).toBe('once');
      } finally {
        stream.close();
      }
    },
  };
}

it.each([
  ['the API', () => stack.api],
  ['the worker', () => stack.worker],
  ['Valkey, which comes back empty,', () => stack.valkey],
  ['the node agent', () => stack.machine.nodeAgent],
  ['Postgres', () => stack.postgres],
])(
  'SIGKILL of %s in the middle of a turn loses nothing and repeats nothing',
  async (_name, victim) => {
    const talkative = await startTalkativeJob(stack.admin, stack.machine);
    await victim().kill();
    await talkative.goOn();
    await victim().start();
    await talkative.expectWholeEnding();
  },
  120_000,
);

it('a batch that was committed but never confirmed is not stored again', async () => {
  const talkative = await startTalkativeJob(stack.admin, stack.machine);
  await stack.admin.event(talkative.job.sessionId, 'message', ({ text }) => text === 'line 49');
  // The API holds the next batch unread while the node agent dies, so its answer reaches nobody.
  process.kill(stack.api.pid, 'SIGSTOP');
  await talkative.goOn();
  await stack.machine.nodeAgent.kill();
  process.kill(stack.api.pid, 'SIGCONT');
  await stack.machine.start();
  await talkative.expectWholeEnding();
});

it('a job whose every wake-up is lost is carried to its end by the resync', async () => {
  await stack.valkey.kill();
  const talkative = await startTalkativeJob(stack.admin, stack.machine);
  await talkative.goOn();
  await talkative.expectWholeEnding();
  await stack.valkey.start();
});

it('a keeper’s death fails the turn as interrupted, reaps its orphans and saves the work', async () => {
  const repo = stack.machine.repo();
  const steps = [
    { write: 'half.txt', content: 'half\n' },
    { echo: 'process' },
    { say: '…' },
    { waitFor: 'never', stubborn: true },
  ];
  const job = await stack.admin.client.submitJob({
    agent: 'scripted',
    dir: repo.dir,
    prompt: script(steps),
  });
  const { pid } = JSON.parse((await stack.admin.event(job.sessionId, 'message')).text);
  process.kill(parentOf(pid), 'SIGKILL');

  const { error, branch } = await stack.admin.jobEnd(job.id);
  expect(error.code).toBe('interrupted');
  expect(await stack.admin.events(job.sessionId, 'turn.started')).toHaveLength(1);
  expect(isRunning(pid)).toBe(false);
  expect(repo.git('show', `${branch}:half.txt`)).toBe('half');
});

it('viewers hear of a job’s end while Valkey is away', async () => {
  await stack.valkey.kill();
  const { client } = stack.admin;
  const { id } = await client.submitJob({
    agent: 'scripted',
    dir: stack.machine.repo().dir,
    prompt: script([]),
  });
  const { sessionId } = await stack.admin.jobEnd(id);
  const heard = [];
  const stream = stack.admin.stream({ onChange: (change) => heard.push(change.id) });
  // Another replica's change, of which this one gets no message.
  await eventually('a notice', async () => {
    await stack.sql(`UPDATE sessions SET "updatedAt" = now() WHERE id = '${sessionId}'`);
    return heard.length > 0;
  }).finally(() => stream.close());
  await stack.valkey.start();
  await eventually(
    'Valkey to be found',
    async () => (await (await fetch(`${stack.url}/readyz`)).json()).redis,
  );
  expect(heard).toContain(id);
});

it('a merge whose answer is lost is finished, and can’t be rejected meanwhile', async () => {
  const repo = stack.machine.repo();
  const { client } = stack.admin;
  const prompt = script([{ write: 'fix.txt', content: 'fixed\n' }]);
  const { id } = await client.submitJob({ agent: 'scripted', dir: repo.dir, prompt });
  await stack.admin.jobEnd(id);

  process.kill(stack.machine.nodeAgent.pid, 'SIGSTOP');
  const accepting = client.acceptJob({ id }).catch(({ code }) => code);
  await eventually(
    'the merge to begin',
    async () => (await stack.sql('SELECT FROM jobs WHERE "mergingSince" IS NOT NULL')).length,
  );
  await stack.api.kill();
  process.kill(stack.machine.nodeAgent.pid, 'SIGCONT');
  expect(await accepting).toBe('unavailable');
  await stack.api.start();
  await expect(client.rejectJob({ id })).rejects.toThrow(/being accepted/);

  await eventually('the verdict', async () => {
    await stack.sql(`UPDATE jobs SET "mergingSince" = "mergingSince" - interval '1 hour'`);
    return (await client.getJob({ id })).review === 'accepted';
  });
  expect(repo.git('log', '--format=%H', 'main', '--', 'fix.txt').split('\n')).toHaveLength(1);
});

describe('a machine that is away', () => {
  const submit = (more) =>
    stack.admin.client.submitJob({ agent: 'scripted', prompt: script([]), ...more });
  const leave = async () => {
    await stack.machine.nodeAgent.kill();
    await stack.machine.isOnline(false);
  };

  it('is waited for until the timeout, and is asked about the folder when it is back', async () => {
    const { dir } = stack.machine.repo();
    await leave();
    const [patient, misplaced] = [await submit({ dir }), await submit({ dir: '~/missing' })];
    const hasty = await submit({ dir, limits: { timeoutSeconds: 1 } });
    expect((await stack.admin.jobEnd(hasty.id)).error.message).toMatch(/timeout.*machine was away/);
    await expect(stack.admin.client.startSession({ agent: 'scripted', dir })).rejects.toMatchObject(
      { code: 'host_offline' },
    );

    await stack.machine.start();
    expect(await stack.admin.jobEnd(patient.id)).toMatchObject({
      status: 'succeeded',
      projectId: expect.any(String),
    });
    expect((await stack.admin.jobEnd(misplaced.id)).error.code).toBe('folder_not_found');
    expect(await stack.admin.events(hasty.sessionId, 'prompt')).toEqual([]);
  });

  it('gets the feedback that was sent meanwhile, whatever the old attempt reports', async () => {
    const signals = new Repo(stack.machine.home);
    const old = [
      { waitFor: join(signals.dir, 'finish') },
      { say: 'Old.' },
      { detach: join(signals.dir, 'finished') },
    ];
    const { id, sessionId } = await submit({
      dir: stack.machine.repo().dir,
      prompt: script(old, [{ echo: 'prompt' }]),
    });
    await stack.admin.event(sessionId, 'turn.started');
    await leave();
    await stack.admin.client.cancelJob({ id });
    await stack.admin.jobEnd(id);
    await stack.admin.client.sendFeedback({ id, text: 'Do it otherwise' });
    signals.write({ finish: '' });
    await eventually('the old turn to end', () => signals.read('finished'));

    await stack.machine.start();
    expect(await stack.admin.jobEnd(id)).toMatchObject({
      status: 'succeeded',
      result: 'Do it otherwise',
    });
  });

  it('has its superseded attempt refused, and stops it before the next starts', async () => {
    const repo = stack.machine.repo();
    const stuck = [{ echo: 'process' }, { echo: 'env' }, { say: '…' }, { waitFor: 'never' }];
    const { id, sessionId } = await submit({
      dir: repo.dir,
      prompt: script(stuck, [{ say: 'Second.' }]),
    });
    await stack.admin.event(sessionId, 'message', ({ text }) => text.includes('COVEY_TOKEN'));
    const [{ pid }, env] = (await stack.admin.messages(sessionId))
      .slice(0, 2)
      .map((text) => JSON.parse(text));
    await leave();

    await stack.admin.client.cancelJob({ id });
    expect((await stack.admin.jobEnd(id)).status).toBe('cancelled');
    const headers = { authorization: `Bearer ${env.COVEY_TOKEN}` };
    expect((await fetch(`${stack.url}/api/v1/me`, { headers })).status).toBe(401);
    await stack.admin.client.retryJob({ id });
    expect(isRunning(pid)).toBe(true);

    await stack.machine.start();
    expect(await stack.admin.jobEnd(id)).toMatchObject({
      status: 'succeeded',
      attempt: 2,
      result: 'Second.',
    });
    const order = (await stack.admin.timeline(sessionId)).map(({ type }) => type);
    expect(order.indexOf('session.stopped')).toBeLessThan(order.lastIndexOf('turn.started'));
    expect(isRunning(pid)).toBe(false);
  });
});

describe('with two API replicas and two workers', () => {
  let machine;
  let second;

  beforeAll(async () => {
    [second] = await Promise.all([stack.addServer('api'), stack.addServer('worker')]);
    machine = await stack.addMachine(stack.admin, { name: 'other', url: second.url, maxJobs: 2 });
  });

  it('either replica reaches a host that is linked to the other', async () => {
    const talkative = await startTalkativeJob(stack.admin, machine);
    await second.kill();
    await talkative.goOn();
    await second.start();
    await talkative.expectWholeEnding();
    expect((await stack.admin.client.acceptJob({ id: talkative.job.id })).acceptance.branch).toBe(
      'main',
    );
  });

  it('deltas cross from one to the other', async () => {
    const { id } = await stack.admin.client.startSession({
      agent: 'scripted',
      host: 'other',
      dir: '~',
    });
    const stream = stack.admin.stream();
    let text = '';
    await new Promise((onLive) =>
      stream.watch(id, 0, { onEvents() {}, onLive, onDelta: (delta) => (text += delta.text) }),
    );
    await stack.admin.ask(id, script([{ stream: 3 }]));
    await eventually('the deltas', () => text.length >= 6).finally(() => stream.close());
    expect(text).toBe('1 2 3 ');
  });

  it('each job starts once, and a machine runs no more at a time than it allows', async () => {
    const request = { agent: 'scripted', host: 'other', dir: machine.repo().dir };
    const submitted = await Promise.all(
      [1, 2, 3, 4, 5, 6].map((n) =>
        stack.admin
          .at(n % 2 ? stack.url : second.url)
          .client.submitJob({ ...request, prompt: script([{ stream: 5, delayMs: 40 }]) }),
      ),
    );
    const spans = [];
    for (const { id, sessionId } of submitted) {
      expect((await stack.admin.jobEnd(id)).status).toBe('succeeded');
      const prompts = await stack.admin.events(sessionId, 'prompt');
      expect(prompts).toHaveLength(1);
      spans.push([prompts[0].at, (await stack.admin.event(sessionId, 'session.stopped')).at]);
    }
    const atOnce = spans.map(
      ([time]) => spans.filter(([from, to]) => from <= time && time < to).length,
    );
    expect(Math.max(...atOnce)).toBe(2);
  });

  it('SIGTERM ends a server cleanly, and its hosts are offline at once', async () => {
    await second.stop();
    expect(await second.exited).toBe(0);
    const { items } = await stack.admin.client.listHosts();
    expect(items.find(({ id }) => id === machine.id).online).toBe(false);
    await stack.worker.stop();
    expect(await stack.worker.exited).toBe(0);
  });
});
