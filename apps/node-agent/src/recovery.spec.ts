import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isRunning, Repo, script, until } from '@covey/testing';
import { processesOf, TestMachine } from './testing/test-machine';

let machine;
beforeEach(async () => {
  machine = await TestMachine.create();
  await machine.start();
});
afterEach(() => machine.close());

const INTERRUPTED = { outcome: 'failed', error: { code: 'interrupted' } };

function job() {
  const repo = Repo.create(join(machine.dir, 'app'), { 'a.txt': 'a' });
  return { repo, session: machine.session({ dir: repo.dir, job: { id: 'job', title: 'A job' } }) };
}

test.each([
  ['alone', async (keeper) => process.kill(keeper, 'SIGKILL')],
  [
    'with the node agent',
    async (keeper) => {
      await machine.kill();
      process.kill(keeper, 'SIGKILL');
      await machine.start();
    },
  ],
])(
  'a keeper killed %s fails its turn, closes what was open, and leaves no orphan',
  async (_, kill) => {
    const session = machine.session({ permissions: 'ask' });
    const turnId = session.prompt(
      script([{ echo: 'process' }, { detach: 'stray' }, { run: 'true' }]),
    );
    const { approvalId } = await session.waitFor('approval.requested');
    const { agent, keeper } = await processesOf(session);
    const stray = await machine.pidIn('stray');
    await kill(keeper);

    expect(await session.ended(turnId)).toMatchObject(INTERRUPTED);
    expect([agent, stray].filter(isRunning)).toEqual([]);
    expect(session.all('approval.resolved')).toMatchObject([{ approvalId, outcome: 'withdrawn' }]);
    expect(session.all('tool').at(-1).status).toBe('cancelled');

    machine.server.send({ type: 'command', command: session.sent[0] });
    const { result } = await session.turn(script([{ echo: 'history' }]));
    expect(JSON.parse(result)).toHaveLength(1);
    expect(session.all('agent.ready').map((e) => e.conversation)).toEqual(['new', 'resumed']);
    expect(session.all('turn.ended')).toHaveLength(2);
  },
);

test('a check whose keeper is killed is finished with an error', async () => {
  const { session } = job();
  await session.turn(script([{ echo: 'process' }]));
  session.send({ type: 'check', checkId: 'c', commands: ['echo $$ > ~/check; sleep 999'] });
  const check = await machine.pidIn('check');
  process.kill((await processesOf(session)).keeper, 'SIGKILL');

  expect((await session.waitFor('checks.finished')).error.code).toBe('interrupted');
  expect(session.all('command.finished')).toMatchObject([{ result: { exitCode: null } }]);
  expect(isRunning(check)).toBe(false);
});

test('a stop whose keeper is killed is carried out by the next', async () => {
  const { session, repo } = job();
  const stubborn = `sh -c 'trap "" TERM; echo $$ > ~/stray; exec sleep 999' >/dev/null 2>&1 &`;
  await session.turn(
    script([{ echo: 'process' }, { write: 'a.txt', content: 'b' }, { run: stubborn }]),
  );
  const stray = await machine.pidIn('stray');
  const { keeper } = await processesOf(session);
  const stopped = session.stop();
  await until(() => machine.server.records(session.id).some(({ seq }) => seq === 2));
  if (isRunning(keeper)) process.kill(keeper, 'SIGKILL');

  expect(await stopped).toEqual({ type: 'session.stopped' });
  expect(isRunning(stray)).toBe(false);
  expect(repo.git('show', 'covey/job:a.txt')).toBe('b');
});

test('a command that reaches a keeper just before its death is not lost', async () => {
  const session = machine.session();
  await session.turn(script([{ echo: 'process' }]));
  const { keeper } = await processesOf(session);
  process.kill(keeper, 'SIGSTOP');
  const turnId = session.prompt(script([{ run: 'echo ran >> runs' }]));
  await machine.server.call('listFolders', {});
  process.kill(keeper, 'SIGKILL');

  expect((await session.ended(turnId)).outcome).toBe('completed');
  expect(readFileSync(join(machine.dir, 'runs'), 'utf8')).toBe('ran\n');
});

test('an agent that has exited is resumed at the next prompt', async () => {
  const session = machine.session();
  expect((await session.turn(script([{ crash: 3 }]))).error.code).toBe('agent_failed');
  await session.waitFor('agent.exited');
  expect((await session.turn(script([{ say: 'back' }]))).result).toBe('back');
  expect(session.all('agent.ready').map((e) => e.conversation)).toEqual(['new', 'resumed']);
});

test('a lost conversation is rebuilt from a recap, asked for again after a cut', async () => {
  const { server } = machine;
  const session = machine.session();
  await session.turn(script([{ forget: true }]));
  await session.stop();
  const turnId = session.prompt(script([{ echo: 'prompt' }]));
  const requests = () => server.frames.filter(({ type }) => type === 'recap.wanted').length;
  await until(() => requests() === 1);
  server.cut();
  await until(() => requests() === 2);
  server.send({ type: 'recap', sessionId: session.id, text: 'The story so far' });
  expect((await session.ended(turnId)).result).toContain('The story so far');
});

test('stop-sessions ends everything and saves the work, and the next start reports it', async () => {
  const { session, repo } = job();
  const turnId = session.prompt(
    script([
      { write: 'a.txt', content: 'half done' },
      { detach: join(machine.dir, 'stray') },
      { echo: 'process' },
      { run: 'sleep 999' },
    ]),
  );
  const { agent, keeper } = await processesOf(session);
  await machine.kill('SIGTERM');
  expect(await machine.spawn(['stop-sessions']).exited).toBe(0);
  expect([agent, keeper, await machine.pidIn('stray')].filter(isRunning)).toEqual([]);
  expect(repo.git('show', 'covey/job:a.txt')).toBe('half done');

  await machine.start();
  expect(await session.ended(turnId)).toMatchObject(INTERRUPTED);
  await session.waitFor('workspace.saved');
  expect(session.all('agent.exited')).toHaveLength(1);
});
