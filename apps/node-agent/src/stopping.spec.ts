import { spawn } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { addAgent } from '@covey/host/agents';
import { isRunning, Repo, script, until } from '@covey/testing';
import { processesOf, TestMachine } from './testing/test-machine';

let machine;
beforeEach(async () => {
  machine = await TestMachine.create();
  await machine.start();
});
afterEach(() => machine.close());

const HANGING_COMMAND = 'echo $$ > ~/hanging; sleep 999';

function job(projectFile = '{}') {
  const repo = Repo.create(join(machine.dir, 'app'), { '.covey/project.yaml': projectFile });
  return machine.session({ dir: repo.dir, job: { id: 'job', title: 'A job' } });
}

/** Starts a process in a session of its own, and exits, which is what a double fork does. */
const daemon = (name, env) =>
  `"${process.execPath}" -e 'child_process.spawn("/bin/sh", ["-c", "echo $$ > ${name}; exec /bin/sleep 999"], { detached: true, stdio: "ignore", env: ${env} }).unref()'`;

test('stop ends every process of the session, however it got away, and no other', async () => {
  const strays = {
    background: 'sleep 999 >/dev/null 2>&1 & echo $! > background',
    nohup: 'nohup sleep 999 >/dev/null 2>&1 & echo $! > nohup',
    cleared: 'env -i /bin/sleep 999 >/dev/null 2>&1 & echo $! > cleared',
    deaf: `sh -c 'trap "" TERM HUP; echo $$ > deaf; exec sleep 999' >/dev/null 2>&1 &`,
    suspended: `sh -c 'echo $$ > suspended; kill -STOP $$; sleep 999' >/dev/null 2>&1 &`,
    daemon: daemon('daemon', 'process.env'),
    // Only Linux has a mark that outlasts both the parent and the environment.
    ...(process.platform === 'linux' && { traceless: daemon('traceless', '{}') }),
  };
  const session = machine.session();
  const neighbour = machine.session();
  await neighbour.turn(script([{ detach: 'neighbour' }]));
  await session.turn(
    script([{ echo: 'process' }, ...Object.values(strays).map((run) => ({ run }))]),
  );
  const pids = await Promise.all(Object.keys(strays).map((name) => machine.pidIn(name)));
  const { agent, keeper } = await processesOf(session);
  expect(pids.filter(isRunning)).toEqual(pids);

  const env = { PATH: process.env.PATH, COVEY_SESSION_ID: session.id };
  const usersOwn = spawn('sleep', ['999'], { cwd: machine.dir, env });
  try {
    await session.stop();
    expect([agent, ...pids].filter(isRunning)).toEqual([]);
    expect(isRunning(usersOwn.pid)).toBe(true);
    expect(isRunning(await machine.pidIn('neighbour'))).toBe(true);
    await until(() => !isRunning(keeper));
  } finally {
    usersOwn.kill();
  }
});

test('without prlimit, orphans are found by their environment and by having been seen', async () => {
  writeFileSync(join(machine.dir, 'prlimit'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  await machine.kill();
  await machine.start({ PATH: `${machine.dir}:${process.env.PATH}` });
  const session = machine.session();
  const cleared = 'env -i /bin/sleep 999 >/dev/null 2>&1 & echo $! > cleared';
  await session.turn(script([{ echo: 'process' }, { detach: 'marked' }, { run: cleared }]));
  const strays = [await machine.pidIn('marked'), await machine.pidIn('cleared')];
  const { keeper } = await processesOf(session);
  const evidence = join(machine.folderOf(session), 'processes.json');
  await until(() => strays[1] in JSON.parse(readFileSync(evidence, 'utf8')).seen);
  expect(strays.filter(isRunning)).toEqual(strays);

  process.kill(keeper, 'SIGKILL');
  await session.waitFor('agent.exited');
  expect(strays.filter(isRunning)).toEqual([]);
});

test('a process is asked to end before it is killed', async () => {
  writeFileSync(
    join(machine.dir, 'server.cjs'),
    `process.on('SIGTERM', () => process.exit(require('fs').writeFileSync('tidied', '')));
     require('fs').writeFileSync('server', String(process.pid));
     setInterval(() => {}, 1000);`,
  );
  const session = machine.session();
  const start = `child_process.spawn(process.execPath, ["server.cjs"], { detached: true, stdio: "ignore" }).unref()`;
  await session.turn(script([{ run: `"${process.execPath}" -e '${start}'` }]));
  await machine.pidIn('server');
  await session.stop();
  expect(existsSync(join(machine.dir, 'tidied'))).toBe(true);
});

test('stop ends a turn that ignores being cancelled, and the session opens again', async () => {
  const session = machine.session();
  session.prompt(script([{ echo: 'process' }, { waitFor: 'never', stubborn: true }]));
  await session.waitFor('turn.started');
  session.send({ type: 'stop' });
  session.send({ type: 'open' });
  await session.waitFor('agent.ready', ({ conversation }) => conversation === 'resumed');
  const endings = session.events.filter(({ type }) => /ended|stopped|exited/.test(type));
  expect(endings).toMatchObject([{ outcome: 'cancelled' }, { type: 'session.stopped' }]);
});

test('cancel ends the turn, and leaves the agent running', async () => {
  const session = machine.session();
  const turnId = session.prompt(script([{ waitFor: 'never' }]));
  await session.waitFor('turn.started');
  session.send({ type: 'cancel', turnId });
  expect((await session.ended(turnId)).outcome).toBe('cancelled');
  expect((await session.turn(script([{ say: 'next' }]))).result).toBe('next');
  expect(session.all('agent.ready')).toHaveLength(1);
});

describe.each(['cancel', 'stop'])('%s does not wait for', (type) => {
  async function expectItEnds(session) {
    const turnId = session.prompt(script([{ say: 'too late' }]));
    const hanging = await machine.pidIn('hanging');
    session.send(type === 'cancel' ? { type, turnId } : { type });
    expect((await session.ended(turnId)).outcome).toBe('cancelled');
    await until(() => !isRunning(hanging));
    await session.stop();
    expect(session.all('turn.started')).toEqual([]);
    expect(session.all('turn.ended')).toHaveLength(1);
  }

  test('set-up', () => expectItEnds(job(JSON.stringify({ setup: [HANGING_COMMAND] }))));

  test('an agent that never starts', async () => {
    await addAgent(machine.home, { name: 'slow', command: ['sh', '-c', HANGING_COMMAND] });
    await expectItEnds(machine.session({ agent: 'slow' }));
  });
});

test('stop ends a check, and saves the work before it is reported', async () => {
  const session = job();
  await session.turn(script([{ write: 'new.txt', content: 'work' }]));
  session.send({ type: 'check', checkId: 'c', commands: [HANGING_COMMAND] });
  const hanging = await machine.pidIn('hanging');
  await session.stop();
  expect(isRunning(hanging)).toBe(false);
  expect(session.events.slice(-3)).toMatchObject([
    { type: 'checks.finished', error: { code: 'interrupted' } },
    { type: 'workspace.saved', changes: { fileCount: 1 } },
    { type: 'session.stopped' },
  ]);
});

test('a failed set-up fails the turn as that', async () => {
  const session = job('setup: [exit 3]');
  expect((await session.turn(script([{ say: 'no' }]))).error.code).toBe('setup_failed');
  expect(session.all('agent.ready')).toEqual([]);
});

test('an agent that is not installed fails the turn as that, without waiting for set-up', async () => {
  await addAgent(machine.home, { name: 'gone', command: ['covey-no-such-program'] });
  const session = job(JSON.stringify({ setup: [HANGING_COMMAND] }));
  session.spec = { ...session.spec, agent: 'gone' };
  expect((await session.turn('Hello')).error.code).toBe('agent_not_installed');
});

test('a job is checked, stopped, accepted and discarded', async () => {
  const session = job();
  const { dir } = session.spec;
  await session.turn(script([{ write: 'new.txt', content: 'work' }]));
  await session.stop();
  session.send({ type: 'check', checkId: 'c', commands: ['test -f new.txt -a -n "$COVEY_TOKEN"'] });
  expect(await session.waitFor('checks.finished')).toMatchObject({ results: [{ exitCode: 0 }] });
  await session.stop();

  const { result } = await machine.server.call('accept', { jobId: 'job', dir, title: 'A job' });
  expect(result.branch).toBe('main');
  session.send({ type: 'discard', deleteBranch: true });
  await session.waitFor('workspace.removed');
  expect(new Repo(dir).read('new.txt')).toBe('work');
  expect(existsSync(session.all('workspace.ready')[0].workspace.path)).toBe(false);
});
