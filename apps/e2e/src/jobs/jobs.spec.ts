import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, isRunning, Repo, script, useStack } from '@covey/testing';

const stack = useStack();

const submit = (repo, prompt, more = {}) =>
  stack.admin.client.submitJob({ agent: 'scripted', dir: repo.dir, prompt, ...more });
const run = async (...args) => stack.admin.jobEnd((await submit(...args)).id);
const write = (name, content = 'done\n') => ({ write: name, content });
const statuses = async (job) =>
  (await stack.admin.events(job.sessionId, 'job.status')).map(({ status, waitingFor }) =>
    waitingFor ? `${status}: ${waitingFor}` : status,
  );

/** A step that waits until the test opens it. */
function gate(name) {
  const home = new Repo(stack.machine.home);
  return { step: { waitFor: join(home.dir, name) }, open: () => home.write({ [name]: '' }) };
}

describe('a job', () => {
  it('works in a worktree of its own, is checked, and leaves a branch', async () => {
    const repo = stack.machine.repo();
    const job = await run(repo, script([write('fix.txt'), { say: 'Fixed.' }]), {
      verify: ['test -f fix.txt'],
    });

    expect(job).toMatchObject({
      status: 'succeeded',
      result: 'Fixed.',
      branch: `covey/${job.id}`,
      review: 'pending',
      column: 'review',
      scripted: true,
      diffstat: { fileCount: 1, added: 1, removed: 0 },
      checks: [{ command: 'test -f fix.txt', exitCode: 0 }],
    });
    expect(job.workspace.path.startsWith(stack.machine.coveyHome)).toBe(true);
    expect(repo.git('show', `${job.branch}:fix.txt`)).toBe('done');
    expect(repo.git('status', '--porcelain', '--branch')).toBe('## main');
    expect((await stack.admin.client.getSession({ id: job.sessionId })).status).toBe('stopped');
  });

  it('sends a failed check back to the agent, with its output', async () => {
    const prompt = script([{ say: 'Done, I think.' }], [{ echo: 'prompt' }, write('fix.txt')]);
    const verify = ['test -f fix.txt || { echo "the fix is" missing; exit 3; }'];
    const job = await run(stack.machine.repo(), prompt, { verify });

    expect(job).toMatchObject({ status: 'succeeded', attempt: 1 });
    expect((await stack.admin.messages(job.sessionId))[1]).toMatch(
      /exited with 3[^]*the fix is missing/,
    );
  });

  it('fails when the check still fails at the limit, and keeps the work', async () => {
    const repo = stack.machine.repo();
    const job = await run(repo, script([write('try.txt')], [], [], []), {
      verify: ['false'],
      limits: { fixRounds: 1 },
    });

    expect(job).toMatchObject({
      status: 'failed',
      error: { code: 'checks_failed' },
      column: 'done',
    });
    expect(await stack.admin.events(job.sessionId, 'turn.started')).toHaveLength(2);
    expect(repo.git('show', `${job.branch}:try.txt`)).toBe('done');
  });

  it('uses the project’s set-up, copies and checks', async () => {
    const repo = stack.machine.repo({
      '.gitignore': '.env\nbuilt\n',
      '.covey/project.yaml': 'setup: [cp .env built]\ncopy: [.env]\nchecks: [grep secret built]\n',
    });
    repo.write({ '.env': 'secret\n' });
    expect(await run(repo, script([]))).toMatchObject({
      status: 'succeeded',
      checks: [{ command: 'grep secret built' }],
      diffstat: { fileCount: 0 },
    });
  });

  it('reports a failed set-up as that, before the agent has the prompt', async () => {
    const repo = stack.machine.repo({
      '.covey/project.yaml': 'setup: ["echo no compiler; exit 1"]\n',
    });
    const job = await run(repo, script([]));

    expect(job.error).toEqual({
      code: 'setup_failed',
      message: expect.stringContaining('no compiler'),
    });
    expect(await stack.admin.events(job.sessionId, 'turn.started')).toEqual([]);
  });

  it('fails when the model does', async () => {
    const job = await run(stack.machine.repo(), script([{ modelError: 'HTTP 400' }]), {
      verify: ['true'],
    });
    expect(job).toMatchObject({ status: 'failed', error: { code: 'model_failed' }, checks: [] });
  });

  it('runs in place in a folder with no git, one job at a time, and says so', async () => {
    const folder = new Repo(join(stack.machine.home, 'notes'));
    mkdirSync(folder.dir);
    const { step, open } = gate('in-place');
    const first = await submit(folder, script([step, write('a.txt')]));
    await stack.admin.event(first.sessionId, 'turn.started');
    const second = await submit(folder, script([]), { verify: ['test -f a.txt'] });
    await stack.admin.job(second.id, ({ waitingFor }) => waitingFor === 'slot');
    open();

    expect(await stack.admin.jobEnd(second.id)).toMatchObject({
      status: 'succeeded',
      branch: null,
      workspace: { kind: 'in_place', path: folder.dir },
    });
    await expect(stack.admin.client.getJobDiff({ id: first.id })).rejects.toThrow(/no git/);
    expect((await stack.admin.client.rejectJob({ id: first.id })).review).toBe('rejected');
    expect(folder.read('a.txt')).toBe('done\n');
  });

  it('takes a path with spaces, @ and Chinese, a prompt that starts with -, and a repo with no commit', async () => {
    const repo = Repo.create(join(stack.machine.home, 'my 项目 @work'));
    const job = await run(repo, `--help ${script([write('说明 1.txt')])}`);

    expect(job).toMatchObject({ status: 'succeeded', title: '--help Follow the script' });
    expect(repo.git('show', `${job.branch}:说明 1.txt`)).toBe('done');
  });

  it.each([
    [{ dir: '/' }, 'folder_not_allowed'],
    [{ dir: '~/missing' }, 'folder_not_found'],
    [{ agent: 'nobody' }, 'agent_unknown'],
    [{ agent: undefined }, 'invalid_request'],
    [{ profile: 'none' }, 'not_found'],
    [{ dependsOn: ['none'] }, 'not_found'],
  ])('is refused at once with %j', async (request, code) => {
    await expect(submit({ dir: '~' }, 'Do it', request)).rejects.toMatchObject({ code });
  });
});

describe('attempts', () => {
  it('end at the timeout with every process, and a retry goes on in the same workspace', async () => {
    const repo = stack.machine.repo();
    const pidFile = new Repo(stack.machine.home);
    const stuck = [
      write('half.txt'),
      { detach: join(pidFile.dir, 'stuck.pid') },
      { waitFor: 'never', stubborn: true },
    ];
    // The approval holds the clock, so that the turn gets this far however slow the machine is.
    const { id, sessionId } = await submit(
      repo,
      script([...stuck.slice(0, 2), { run: 'true' }, stuck[2]], [{ echo: 'prompt' }]),
      {
        limits: { timeoutSeconds: 8 },
        verify: ['test -f half.txt'],
      },
    );
    await stack.admin.client.answerApproval({
      id: (await stack.admin.approval(sessionId)).id,
      decision: 'allow',
    });

    expect((await stack.admin.jobEnd(id)).error.code).toBe('timed_out');
    expect(isRunning(Number(pidFile.read('stuck.pid')))).toBe(false);

    await stack.admin.client.retryJob({ id });
    expect(await stack.admin.jobEnd(id)).toMatchObject({
      status: 'succeeded',
      attempt: 2,
      error: null,
      result: expect.stringMatching(/interrupted.*timeout[^]*Follow the script/),
    });
  });

  it('are repeated up to `retries`', async () => {
    const prompt = script([{ crash: 1 }], [{ modelError: 'No.' }], [{ say: 'At last.' }]);
    const job = await run(stack.machine.repo(), prompt, { limits: { retries: 2 } });
    expect(job).toMatchObject({ status: 'succeeded', attempt: 3, result: 'At last.' });
  });

  it('fail with their turn though a prompt is queued, which then waits for the next', async () => {
    const { step, open } = gate('failure');
    const prompt = script(
      [step, { modelError: 'No.' }],
      [{ echo: 'prompt' }],
      [{ say: 'Tabs it is.' }],
    );
    const { id, sessionId } = await submit(stack.machine.repo(), prompt, {
      limits: { retries: 1 },
    });
    await stack.admin.event(sessionId, 'turn.started');
    const regretted = await stack.admin.client.sendPrompt({
      id: sessionId,
      text: 'Drop the database',
    });
    await stack.admin.client.sendPrompt({ id: sessionId, text: 'Use tabs' });
    await stack.admin.client.cancelTurn({ id: sessionId, turnId: regretted.id });
    open();

    expect(await stack.admin.jobEnd(id)).toMatchObject({ attempt: 2, result: 'Tabs it is.' });
    const [retry] = await stack.admin.messages(sessionId);
    expect(retry.endsWith(prompt)).toBe(true);
  });

  it('restate the feedback that was cut short, after the job’s own prompt', async () => {
    const prompt = script([], [{ modelError: 'No.' }], [{ echo: 'prompt' }]);
    const { id } = await run(stack.machine.repo(), prompt);
    await stack.admin.client.sendFeedback({ id, text: 'Use tabs' });
    expect((await stack.admin.jobEnd(id)).status).toBe('failed');
    await stack.admin.client.retryJob({ id });
    expect((await stack.admin.jobEnd(id)).result).toContain(
      `${prompt}\n\nAdded later:\n\nUse tabs`,
    );
  });

  it('do not run out while a person is asked', async () => {
    const job = await submit(stack.machine.repo(), script([{ run: 'true' }]), {
      limits: { timeoutSeconds: 8 },
    });
    const approval = await stack.admin.approval(job.sessionId);
    await sleep(8500);
    expect(await stack.admin.client.getJob({ id: job.id })).toMatchObject({
      status: 'waiting',
      waitingFor: 'person',
    });

    await stack.admin.client.answerApproval({ id: approval.id, decision: 'allow' });
    expect((await stack.admin.jobEnd(job.id)).status).toBe('succeeded');
  });

  it('are not spent on a usage limit, which parks the job until it resets', async () => {
    const job = await run(
      stack.machine.repo(),
      script([{ usageLimit: { inMs: 3000 } }], [{ say: 'Back.' }]),
    );
    const parked = await stack.admin.event(
      job.sessionId,
      'job.status',
      (event) => event.waitingFor === 'usage_limit',
    );
    const [, resumed] = await stack.admin.events(job.sessionId, 'prompt');

    expect(job).toMatchObject({
      status: 'succeeded',
      attempt: 1,
      result: 'Back.',
      resumesAt: null,
    });
    expect(Date.parse(resumed.at)).toBeGreaterThanOrEqual(Date.parse(parked.resumesAt));
  });

  it('end at the cost limit', async () => {
    const prompt = script([{ usage: { input: 1, output: 1, costUsd: 2 } }, { waitFor: 'never' }]);
    const job = await run(stack.machine.repo(), prompt, { limits: { maxCostUsd: 1, retries: 1 } });
    expect(job).toMatchObject({
      status: 'failed',
      attempt: 1,
      error: { code: 'cost_limit' },
      usage: { costUsd: 2 },
    });
  });

  it.each([
    ['the job', ({ id }) => stack.admin.client.cancelJob({ id })],
    ['its session', ({ sessionId }) => stack.admin.client.stopSession({ id: sessionId })],
  ])('are cancelled through %s, and the work so far is kept', async (_way, cancel) => {
    const repo = stack.machine.repo();
    const job = await submit(repo, script([write('half.txt'), { run: 'true' }]));
    const approval = await stack.admin.approval(job.sessionId);
    await cancel(job);

    const { status, branch } = await stack.admin.jobEnd(job.id);
    expect(status).toBe('cancelled');
    expect(repo.git('show', `${branch}:half.txt`)).toBe('done');
    expect((await stack.admin.client.getApproval({ id: approval.id })).status).toBe('withdrawn');
  });
});

describe('the queue', () => {
  it('holds a job until those it depends on succeed, and fails it if one does not', async () => {
    const repo = stack.machine.repo();
    const { step, open } = gate('dependency');
    const first = await submit(repo, script([step]));
    const second = await submit(repo, script([{ modelError: 'No.' }]), { dependsOn: [first.id] });
    const third = await submit(repo, script([]), { dependsOn: [first.id, second.id] });
    await stack.admin.job(second.id, ({ waitingFor }) => waitingFor === 'dependencies');
    open();

    expect((await stack.admin.jobEnd(third.id)).error).toEqual({
      code: 'dependency_failed',
      message: expect.stringContaining(second.id),
    });
    expect(await statuses(second)).toEqual(['queued: dependencies', 'running', 'failed']);
    expect(await stack.admin.events(third.sessionId, 'prompt')).toEqual([]);
  });

  it('lists each job in one column, a page at a time', async () => {
    const { client } = stack.admin;
    const all = (await client.listJobs()).items;
    const first = await client.listJobs({ limit: 3 });
    const rest = await client.listJobs({ before: first.next });
    expect([...first.items, ...rest.items]).toEqual(all);
    for (const column of ['queued', 'running', 'review', 'done']) {
      expect((await client.listJobs({ column })).items).toEqual(
        all.filter((job) => job.column === column),
      );
    }
  });
});

describe('review', () => {
  it('covers only what the agent changed, though it started from the user’s uncommitted work', async () => {
    const repo = stack.machine.repo({ 'mine.txt': 'old\n' });
    repo.write({ 'mine.txt': 'draft\n', 'private.txt': 'notes\n' });
    const job = await run(repo, script([write('fix.txt')]), {
      verify: ['grep draft mine.txt', 'test -f private.txt'],
    });
    expect(job).toMatchObject({ status: 'succeeded', workspace: { uncommittedFiles: 2 } });

    const diff = await (await stack.admin.client.getJobDiff({ id: job.id })).text();
    expect(diff.match(/^diff .*/gm)).toEqual(['diff --git a/fix.txt b/fix.txt']);
    expect(repo.git('diff', '--name-only', 'main', job.branch)).toBe('fix.txt');

    expect(await stack.admin.client.acceptJob({ id: job.id })).toMatchObject({
      review: 'accepted',
      column: 'done',
    });
    expect(repo.git('show', 'main:fix.txt')).toBe('done');
    expect(repo.git('status', '--porcelain')).toBe(' M mine.txt\n?? private.txt');
    await eventually('the worktree to go', () => !existsSync(job.workspace.path));
  });

  it('reports a conflict, and changes nothing', async () => {
    const repo = stack.machine.repo({ 'a.txt': 'old\n' });
    const job = await run(repo, script([write('a.txt', 'agent\n')]));
    const head = repo.commit('Meanwhile', { 'a.txt': 'person\n' });

    await expect(stack.admin.client.acceptJob({ id: job.id })).rejects.toMatchObject({
      code: 'merge_conflict',
      message: expect.stringContaining('a.txt'),
    });
    expect([repo.git('rev-parse', 'HEAD'), repo.git('status', '--porcelain')]).toEqual([head, '']);
    expect((await stack.admin.client.getJob({ id: job.id })).review).toBe('pending');
  });

  it('sends feedback into the same conversation, and checks again', async () => {
    const repo = stack.machine.repo();
    const prompt = script([write('one.txt')], [write('two.txt'), { echo: 'history' }]);
    const { id, sessionId } = await run(repo, prompt, { verify: ['true'] });
    expect((await stack.admin.client.sendFeedback({ id, text: 'And another' })).status).toBe(
      'queued',
    );

    const job = await stack.admin.jobEnd(id);
    expect(JSON.parse(job.result)).toEqual([prompt]);
    expect(job.changes.files.map(({ path }) => path)).toEqual(['one.txt', 'two.txt']);
    expect(await stack.admin.events(sessionId, 'checks.finished')).toHaveLength(2);
  });

  it('saves a rejected worktree’s uncommitted files to a ref before it removes them', async () => {
    const repo = stack.machine.repo();
    const job = await run(repo, script([write('fix.txt')]));
    new Repo(job.workspace.path).write({ 'by-hand.txt': 'mine\n' });
    await stack.admin.client.rejectJob({ id: job.id });

    const { checkpoint } = await stack.admin.event(job.sessionId, 'workspace.removed');
    expect(existsSync(job.workspace.path)).toBe(false);
    expect(repo.git('show', `${checkpoint}:by-hand.txt`)).toBe('mine');
    await expect(stack.admin.client.acceptJob({ id: job.id })).rejects.toThrow(/has been rejected/);
    await expect(stack.admin.client.sendFeedback({ id: job.id, text: 'More' })).rejects.toThrow(
      /has been rejected/,
    );
  });

  it('waits for the job to end', async () => {
    const job = await submit(stack.machine.repo(), script([{ waitFor: 'never' }]));
    await expect(stack.admin.client.acceptJob({ id: job.id })).rejects.toThrow(/has not ended/);
    await expect(stack.admin.client.retryJob({ id: job.id })).rejects.toThrow(/Only a failed/);
  });
});
