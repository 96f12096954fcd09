import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { isRunning, script, until } from '@covey/testing';
import { processesOf, TestMachine } from './testing/test-machine';

let machine;
let server;
beforeEach(async () => ({ server } = machine = await TestMachine.create()));
afterEach(() => machine.close());

const at = (name) => join(machine.dir, name);
const numbers = (from, count) => Array.from({ length: count }, (_, n) => String(from + n));
const say = (texts) => texts.map((text) => ({ say: text }));
const said = (session) => session.all('message').map(({ text }) => text);

test('a turn streams its deltas, and its events follow whole', async () => {
  await machine.start();
  const session = machine.session();
  expect(await session.turn(script([{ stream: 5 }]))).toMatchObject({ outcome: 'completed' });
  const deltas = server.frames.filter(({ type }) => type === 'delta');
  expect(deltas.map(({ delta }) => delta.text).join('')).toBe('1 2 3 4 5 ');
  expect(said(session)).toEqual(['1 2 3 4 5 ']);
  expect(server.records(session.id)[0]).toEqual({ kind: 'ack', seq: 1 });
});

test('a prompt of the largest size reaches a new keeper’s agent whole', async () => {
  await machine.start();
  const session = machine.session();
  const text = `${'中\n'.repeat(260_000)}${script([{ echo: 'prompt' }])}`;
  await session.turn(text);
  expect(said(session).join('') === text).toBe(true);
});

test('the agent has the user’s environment and a token of its own, new after each stop', async () => {
  const secrets = { DATABASE_URL: 'postgres://secret', REDIS_URL: 'secret', COVEY_TOKEN: 'secret' };
  await machine.start({ ...secrets, MY_SETTING: 'mine' });
  const session = machine.session();
  const environment = async () =>
    JSON.parse((await session.turn(script([{ echo: 'env' }]))).result);
  const first = await environment();
  await session.stop();
  const second = await environment();

  expect(first).toMatchObject({
    MY_SETTING: 'mine',
    COVEY_URL: server.url,
    COVEY_SESSION_ID: session.id,
  });
  expect(JSON.stringify(first)).not.toContain('secret');
  expect(second.COVEY_TOKEN).not.toBe(first.COVEY_TOKEN);
  expect(server.records(session.id).filter(({ kind }) => kind === 'token')).toEqual(
    [first, second].map(({ COVEY_TOKEN }) => ({
      kind: 'token',
      hash: createHash('sha256').update(COVEY_TOKEN).digest('hex'),
    })),
  );
});

test.each([
  ['the link is cut', async () => server.cut('down'), async () => server.cut('up')],
  [
    'the server’s answers are lost',
    async () => void (server.mode = 'mute'),
    async () => server.cut(),
  ],
  ['the node agent is killed', () => machine.kill(), () => machine.start()],
])('no event is lost or repeated when %s in a turn', async (_name, breakIt, mendIt) => {
  await machine.start();
  const session = machine.session();
  const turnId = session.prompt(
    script([
      ...say(numbers(0, 20)),
      { waitFor: 'broken' },
      ...say(numbers(20, 600)),
      { run: 'touch spoken' },
      { waitFor: 'mended' },
      ...say(numbers(620, 20)),
    ]),
  );
  await session.waitFor('message');
  await breakIt();
  writeFileSync(at('broken'), '');
  await until(() => existsSync(at('spoken')));
  await mendIt();
  writeFileSync(at('mended'), '');

  expect((await session.ended(turnId)).outcome).toBe('completed');
  expect(said(session)).toEqual(numbers(0, 640));
  expect(session.all('agent.ready')).toHaveLength(1);
});

test('a repeated command is acted on once, also after its keeper has gone', async () => {
  await machine.start();
  const session = machine.session();
  const repeatAll = () =>
    session.sent.forEach((command) => server.send({ type: 'command', command }));
  const turnId = session.prompt(script([{ echo: 'process' }, { run: 'echo ran >> runs' }]));
  repeatAll();
  await session.ended(turnId);
  repeatAll();
  const { keeper } = await processesOf(session);
  await session.stop();
  await until(() => !isRunning(keeper));
  expect(readdirSync(machine.folderOf(session))).toEqual(['summary.json']);

  repeatAll();
  await session.turn(script([{ say: 'new' }]));
  expect(readFileSync(at('runs'), 'utf8')).toBe('ran\n');
  expect(session.all('turn.ended')).toHaveLength(2);
  expect(session.all('session.stopped')).toHaveLength(1);
});

test('past the outbox’s limit the agent waits, and then nothing is missing', async () => {
  await machine.start({ COVEY_OUTBOX_BYTES: '1000000' });
  const session = machine.session();
  await session.turn(script([{ say: 'ready' }]));
  server.mode = 'mute';
  const turnId = session.prompt(
    script([...Array(12).fill({ output: 500_000 }), { run: 'touch end' }]),
  );
  const outbox = join(machine.folderOf(session), 'outbox');
  const size = () =>
    readdirSync(outbox).reduce((sum, n) => sum + statSync(join(outbox, n)).size, 0);
  await until(() => size() > 1_000_000);

  // Another session does the same work meanwhile, which this one would have finished first.
  const other = machine.session();
  other.prompt(script([{ output: 500_000 }, { run: 'touch other' }]));
  await until(() => existsSync(at('other')));
  expect(size()).toBeLessThan(2_500_000);
  expect(existsSync(at('end'))).toBe(false);

  server.cut();
  expect((await session.ended(turnId)).outcome).toBe('completed');
  const blobs = server.records(session.id).filter(({ kind }) => kind === 'blob');
  expect(blobs.reduce((sum, { data }) => sum + Buffer.byteLength(data, 'base64'), 0)).toBe(
    6_000_000,
  );
});

test('when the disk refuses a write, the turn fails and says why, and the session can go on', async () => {
  await machine.start({}, 'ulimit -f 200');
  const session = machine.session();
  const { error } = await session.turn(
    script([{ say: 'before' }, { output: 500_000 }, { waitFor: 'never' }]),
  );
  expect(error).toMatchObject({ code: 'unavailable', message: expect.stringContaining('EFBIG') });
  expect(said(session)).toEqual(['before']);
  expect(server.records(session.id).filter(({ kind }) => kind === 'blob')).toHaveLength(2);
  expect(await session.turn(script([{ say: 'after' }]))).toMatchObject({ result: 'after' });
});

test('when no keeper can start, the session is told, and goes on once one can', async () => {
  await machine.start();
  const session = machine.session();
  mkdirSync(dirname(machine.folderOf(session)), { recursive: true });
  writeFileSync(machine.folderOf(session), 'in the way');
  const turnId = session.prompt(script([{ say: 'at last' }]));
  expect((await session.waitFor('notice')).text).toContain('keepers.log');
  rmSync(machine.folderOf(session));
  expect((await session.ended(turnId)).result).toBe('at last');
});
