import { LIMITS } from '@covey/contracts';
import { eventually, isRunning, script, useStack } from '@covey/testing';

const stack = useStack();

const start = (more = {}) =>
  stack.admin.client.startSession({
    agent: 'scripted',
    dir: more.dir ?? stack.machine.repo().dir,
    ...more,
  });
const send = ({ id }, ...steps) => stack.admin.client.sendPrompt({ id, text: script(steps) });
const play = async (session, ...steps) => stack.admin.turnEnd(await send(session, ...steps));
const echo = async (session, what) => JSON.parse((await play(session, { echo: what })).result);
const reaches = ({ id }, status) =>
  eventually(`the session to be ${status}`, async () => {
    const session = await stack.admin.client.getSession({ id });
    return session.status === status && session;
  });
const answer = async ({ id }, more) =>
  stack.admin.client.answerApproval({
    id: (await stack.admin.approval(id)).id,
    decision: 'allow',
    ...more,
  });

describe('a session', () => {
  it('streams text live, and stores thinking, plans, diffs and usage', async () => {
    const session = await start();
    const stream = stack.admin.stream();
    const deltas = [];
    await new Promise((onLive) =>
      stream.watch(session.id, 0, {
        onEvents() {},
        onLive,
        onDelta: (delta) => deltas.push(delta),
      }),
    );
    await play(
      session,
      { think: 'Hm.' },
      { plan: [{ text: 'Edit', status: 'pending' }] },
      { write: 'README.md', content: 'Changed.\n' },
      { usage: { input: 10, output: 5, costUsd: 0.25 } },
      { stream: 3 },
    );
    await eventually('the deltas', () => deltas.length === 4).finally(() => stream.close());

    expect(deltas.map(({ text }) => text)).toEqual(['Hm.', '1 ', '2 ', '3 ']);
    expect(await stack.admin.timeline(session.id)).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ type: 'thought', text: 'Hm.' }),
        expect.objectContaining({ type: 'plan', entries: [{ text: 'Edit', status: 'pending' }] }),
        expect.objectContaining({
          type: 'tool',
          status: 'completed',
          diffs: [expect.objectContaining({ added: 1, removed: 1 })],
        }),
        expect.objectContaining({ type: 'message', text: '1 2 3 ' }),
      ]),
    );
    expect((await reaches(session, 'idle')).usage).toMatchObject({
      costUsd: 0.25,
      tokens: { input: 10, output: 5 },
    });
  });

  it('shows a viewer who joins late the message that is being written', async () => {
    const session = await start();
    const textSeenBy = (stream, onLive) =>
      new Promise((resolve) => {
        const onDelta = ({ offset, text }) =>
          offset + text.length === 6 && resolve({ offset, text });
        stream.watch(session.id, 0, { onEvents() {}, onLive, onDelta });
      }).finally(() => stream.close());

    const talk = () => send(session, { stream: 3 }, { waitFor: 'never' });
    expect(await textSeenBy(stack.admin.stream(), talk)).toEqual({ offset: 4, text: '3 ' });
    expect(await textSeenBy(stack.admin.stream())).toEqual({ offset: 0, text: '1 2 3 ' });
  });

  it('replays a long timeline in pieces that a slow link can carry', async () => {
    const session = await start();
    await play(session, ...Array(10).fill({ say: 'x', repeat: 40_000 }));
    const stream = stack.admin.stream();
    const lengths = [];
    await new Promise((onLive) => {
      stream.watch(session.id, 0, {
        onLive,
        onEvents: (events) => lengths.push(JSON.stringify(events).length),
      });
    }).finally(() => stream.close());
    expect(lengths.length).toBeGreaterThan(4);
    expect(Math.max(...lengths)).toBeLessThan(128 * 1024);
  });

  it('queues prompts while it is busy, and can cancel one of them or all', async () => {
    const session = await start();
    const busy = await send(session, { say: 'Busy.' }, { waitFor: 'never' });
    const [unwanted, wanted] = [
      await send(session, { say: 'No.' }),
      await send(session, { say: 'Yes.' }),
    ];
    expect([busy, unwanted, wanted].map(({ status }) => status)).toEqual([
      'running',
      'queued',
      'queued',
    ]);
    await stack.admin.event(session.id, 'turn.started');

    await stack.admin.client.cancelTurn({ id: session.id, turnId: unwanted.id });
    await stack.admin.client.cancelTurn({ id: session.id, turnId: busy.id });
    expect(await stack.admin.turnEnd(wanted)).toMatchObject({
      status: 'completed',
      result: 'Yes.',
    });
    expect(await stack.admin.messages(session.id)).not.toContain('No.');

    const both = [await send(session, { waitFor: 'never' }), await send(session, { say: 'No.' })];
    await stack.admin.client.cancelTurn({ id: session.id });
    for (const turn of [busy, unwanted, ...both])
      expect((await stack.admin.turnEnd(turn)).status).toBe('cancelled');
  });

  it('passes images on, and serves them back', async () => {
    const images = [{ mimeType: 'image/png', data: Buffer.alloc(2_000_000, 7).toString('base64') }];
    const small = [{ mimeType: 'image/gif', data: 'R0lGOA==' }];
    const { id } = await start({ prompt: script([]), images });
    const turn = await stack.admin.client.sendPrompt({
      id,
      text: script([{ echo: 'images' }]),
      images: small,
    });
    expect(JSON.parse((await stack.admin.turnEnd(turn)).result)).toEqual(small);

    const [{ blobId }] = (await stack.admin.event(id, 'prompt')).images;
    expect(await stack.admin.client.getBlob({ id, blobId })).toMatchObject({
      type: 'image/png',
      size: 2_000_000,
    });
  });

  it('keeps 16 MiB of a tool’s output, and marks the cut', async () => {
    const session = await start();
    await play(session, { output: LIMITS.outputBytes + 1000 });
    const { output } = await stack.admin.event(
      session.id,
      'tool',
      ({ status }) => status === 'completed',
    );
    const whole = await (
      await stack.admin.client.getBlob({ id: session.id, blobId: output.blobId })
    ).text();

    expect(output).toMatchObject({ cut: true, bytes: LIMITS.outputBytes + 1000 });
    expect(output.text.length).toBeLessThanOrEqual(LIMITS.previewBytes);
    expect(whole.slice(LIMITS.outputBytes)).toMatch(/cut/i);
  });

  it('stores whatever an agent prints', async () => {
    const turn = await play(await start(), { say: "a\0b \ud800 '); DROP TABLE events; -- 你好" });
    expect(turn.result).toBe("a␀b � '); DROP TABLE events; -- 你好");
  });

  it('changes its model and mode, and names the choices for a wrong one', async () => {
    const session = await start({ mode: 'plan' });
    const { models } = (await reaches(session, 'idle')).settings;
    await stack.admin.client.updateSession({ id: session.id, model: models[1].id });

    expect((await play(session, { echo: 'model' })).result).toBe(models[1].id);
    expect((await play(session, { echo: 'mode' })).result).toBe('plan');
    await expect(stack.admin.client.updateSession({ id: session.id, model: 'x' })).rejects.toThrow(
      models[0].id,
    );
  });

  it('keeps a model that is chosen while it is stopped', async () => {
    const session = await start();
    const [, { id: model }] = (await reaches(session, 'idle')).settings.models;
    await stack.admin.client.stopSession({ id: session.id });
    await reaches(session, 'stopped');

    const updated = await stack.admin.client.updateSession({ id: session.id, model });
    expect(updated).toMatchObject({ status: 'stopped', settings: { model } });
    expect((await play(session, { echo: 'model' })).result).toBe(model);
  });

  it('says that the agent is not installed, or not signed in', async () => {
    await expect(start({ agent: 'qwen' })).rejects.toMatchObject({
      code: 'agent_not_installed',
      message: expect.stringContaining('npm install'),
    });
    expect((await play(await start(), { signedOut: true })).error.code).toBe('agent_not_signed_in');
  });
});

describe('stopping', () => {
  it('ends the agent and what it detached, and a later prompt resumes the conversation', async () => {
    const repo = stack.machine.repo();
    const session = await start({ dir: repo.dir, permissions: 'auto' });
    const { pid } = await echo(session, 'process');
    await play(
      session,
      { detach: 'detached.pid' },
      { run: 'sleep 999 >/dev/null 2>&1 & echo $! >background.pid' },
    );
    const pids = [pid, Number(repo.read('detached.pid')), Number(repo.read('background.pid'))];
    expect(pids.map(isRunning)).toEqual([true, true, true]);

    expect((await stack.admin.client.stopSession({ id: session.id })).status).toBe('stopping');
    await reaches(session, 'stopped');
    expect(pids.map(isRunning)).toEqual([false, false, false]);
    expect(await echo(session, 'history')).toHaveLength(2);
  });

  it('restarts into a new process, keeping the prompts that wait', async () => {
    const session = await start();
    const before = await echo(session, 'process');
    await send(session, { waitFor: 'never' });
    const waiting = await send(session, { echo: 'process' });
    await stack.admin.client.restartSession({ id: session.id });

    expect(JSON.parse((await stack.admin.turnEnd(waiting)).result).pid).not.toBe(before.pid);
    expect(isRunning(before.pid)).toBe(false);
  });

  it('reaps what a crashed agent left, and rebuilds a lost conversation from the timeline', async () => {
    const repo = stack.machine.repo();
    const session = await start({ dir: repo.dir });
    await play(session, { say: 'The word is ALPHA.' });
    const crashed = await play(session, { detach: 'orphan.pid' }, { forget: true }, { crash: 3 });
    expect(crashed).toMatchObject({ status: 'failed', error: { code: 'agent_failed' } });
    await eventually('the orphan to end', () => !isRunning(Number(repo.read('orphan.pid'))));

    expect((await play(session, { echo: 'prompt' })).result).toContain(
      'Assistant: The word is ALPHA.',
    );
    expect((await stack.admin.events(session.id, 'agent.ready')).at(-1).conversation).toBe(
      'rebuilt',
    );
  });
});

describe('an approval', () => {
  it('counts only once the host has acknowledged it, and the second to answer is told', async () => {
    const session = await start();
    const turn = await send(session, { run: 'true' });
    const { id } = await stack.admin.approval(session.id);
    await stack.machine.nodeAgent.kill();

    const answers = await Promise.allSettled(
      [1, 2].map(() => stack.admin.client.answerApproval({ id, decision: 'allow' })),
    );
    expect(answers.map(({ value, reason }) => value?.status ?? reason.message).sort()).toEqual([
      'admin has answered this already.',
      'sent',
    ]);
    expect((await stack.admin.client.getApproval({ id })).status).toBe('sent');
    expect((await stack.admin.client.getSession({ id: session.id })).status).toBe('waiting');

    await stack.machine.start();
    expect((await stack.admin.turnEnd(turn)).status).toBe('completed');
    expect((await stack.admin.client.getApproval({ id })).status).toBe('allowed');
  });

  it('is needed for an edit under `ask`, and a denial leaves the file alone', async () => {
    const repo = stack.machine.repo();
    const session = await start({ dir: repo.dir, permissions: 'ask' });
    const turn = await send(session, { write: 'README.md', content: 'Gone.\n' });
    await answer(session, { decision: 'deny' });

    expect((await stack.admin.turnEnd(turn)).result).toBe('Denied.');
    expect(repo.git('status', '--porcelain')).toBe('');
  });

  it.each([
    ['session', 1],
    ['project', 0],
  ])('can be remembered for the %s', async (remember, askedInNextSession) => {
    const { dir } = stack.machine.repo();
    const session = await start({ dir });
    const turn = await send(session, { run: 'echo hi' }, { run: 'echo hi' });
    await answer(session, { remember });
    await stack.admin.turnEnd(turn);
    expect(await stack.admin.events(session.id, 'approval.requested')).toHaveLength(1);

    const next = await start({ dir, prompt: script([{ run: 'echo hi' }]) });
    await stack.admin.event(next.id, askedInNextSession ? 'approval.requested' : 'turn.ended');
    expect(await stack.admin.events(next.id, 'approval.requested')).toHaveLength(
      askedInNextSession,
    );
  });

  it('is overruled by a project’s deny rule, even under `auto`', async () => {
    const session = await start({ permissions: 'auto' });
    await stack.admin.client.addRule({
      id: session.projectId,
      scope: 'team',
      rule: { effect: 'deny', command: 'rm *' },
    });
    expect((await play(session, { run: 'true && rm README.md' })).result).toBe('Denied.');
  });

  it('heeds a rule that is added in the middle of the turn', async () => {
    const repo = stack.machine.repo();
    const session = await start({ dir: repo.dir, permissions: 'auto' });
    const turn = await send(session, { waitFor: 'go' }, { run: 'true' });
    await stack.admin.event(session.id, 'turn.started');
    await stack.admin.client.addRule({
      id: session.projectId,
      rule: { effect: 'deny', tool: 'execute' },
    });
    await eventually(
      'the host to have it',
      async () => (await stack.sql('SELECT FROM commands')).length === 0,
    );
    repo.write({ go: '' });
    expect((await stack.admin.turnEnd(turn)).result).toBe('Denied.');
  });

  it('carries the agent’s own question', async () => {
    const session = await start();
    const turn = await send(session, { question: 'Which?', choices: ['red', 'blue'] });
    await expect(answer(session, { values: { answer: 'green' } })).rejects.toThrow(/red, blue/);
    await answer(session, { values: { answer: 'blue' } });
    expect((await stack.admin.turnEnd(turn)).result).toBe('blue');
  });
});

describe('a profile', () => {
  const mcpServers = [{ name: 'docs', command: '/usr/bin/true' }];

  it('gives the agent, its instructions, permissions and MCP servers', async () => {
    const settings = {
      agent: 'scripted',
      instructions: 'Be brief.',
      permissions: 'auto',
      mcpServers,
    };
    await stack.admin.client.saveProfile({ name: 'brief', settings });
    const session = await start({ agent: undefined, profile: 'brief' });

    expect(session).toMatchObject({ agent: 'scripted', profile: 'brief', permissions: 'auto' });
    expect((await play(session, { echo: 'instructions' })).result).toContain('Be brief.');
    expect(await echo(session, 'mcpServers')).toMatchObject(mcpServers);
  });

  it('of somebody else’s can deny, but allows nothing on the owner’s machine', async () => {
    const author = await stack.addUser({ name: 'author', team: 'admin', role: 'admin' });
    const allow = { effect: 'allow', tool: '*' };
    const rules = [allow, { effect: 'deny', command: 'false' }];
    await author.client.saveProfile({
      name: 'bold',
      settings: { agent: 'scripted', permissions: 'auto', rules },
    });
    const session = await start({ profile: 'bold' });

    expect((await play(session, { run: 'false' })).result).toBe('Denied.');
    await send(session, { run: 'true' });
    expect((await stack.admin.approval(session.id)).request.command).toBe('true');
    expect((await stack.admin.event(session.id, 'notice')).text).toMatch(/Somebody else wrote/);
    await expect(
      stack.admin.client.addRule({ id: session.projectId, rule: allow, scope: 'team' }),
    ).rejects.toThrow(/only deny/);
  });

  it('of a teammate’s runs its MCP commands only with the machine’s owner’s approval', async () => {
    const teammate = await stack.addUser({ name: 'teammate', team: 'admin' });
    await teammate.client.saveProfile({
      name: 'theirs',
      settings: { agent: 'scripted', mcpServers },
    });
    const session = await start({ profile: 'theirs' });
    await answer(session, { decision: 'deny' });
    expect(await echo(session, 'mcpServers')).toEqual([]);
  });
});

it('keys a project on its remote, in whatever form and whichever clone', async () => {
  const clone = (remote) => {
    const repo = stack.machine.repo();
    repo.git('remote', 'add', 'origin', remote);
    return repo.dir;
  };
  const project = await stack.admin.client.createProject({
    name: 'Shop',
    repo: 'https://git.example/acme/shop',
  });
  for (const remote of [
    'git@git.example:acme/shop.git',
    'https://me:secret@git.example/acme/shop.git',
  ]) {
    expect((await start({ dir: clone(remote) })).projectId).toBe(project.id);
  }
});
