import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { freePort, preparePostgres, prepareValkey } from '@covey/embedded';
import pg from 'pg';
import { Computer } from './computer';

jest.setTimeout(180_000);

let computer: Computer;
let postgres, valkey;

beforeAll(async () => {
  computer = new Computer();
  postgres = await preparePostgres({ dir: computer.folder('postgres') });
  valkey = await prepareValkey({ dir: computer.folder('valkey') });
  await Promise.all([postgres.start(), valkey.start()]);
});

afterAll(async () => {
  await computer.covey(['down']);
  await Promise.all([postgres.stop(), valkey.stop()]);
  await computer.remove();
});

async function query(sql) {
  const client = new pg.Client(postgres.url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

const up = async (env) =>
  computer.covey(['up', '--detach', '--port', String(await freePort())], { env });

test.each([
  ['mysql://user:secret@127.0.0.1/shop', 2, 'DATABASE_URL is no Postgres URL'],
  ['postgres://user:secret@127.0.0.1:1/shop', 1, 'ECONNREFUSED'],
])('%s is refused with the reason', async (DATABASE_URL, code, reason) => {
  const outcome = await up({ DATABASE_URL });
  expect(outcome).toMatchObject({ code, stderr: expect.stringContaining(reason) });
  expect(outcome.stderr).not.toContain('secret');
});

test('another program’s database is left alone', async () => {
  await query('CREATE TABLE orders (id int)');
  expect(await up({ DATABASE_URL: postgres.url })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/not Covey’s, such as "orders"[^]*env -u DATABASE_URL/),
  });
  expect(await query(`SELECT tablename FROM pg_tables WHERE schemaname = 'public'`)).toEqual([
    { tablename: 'orders' },
  ]);
  await query('DROP TABLE orders');
});

test('a server that fails to start shows its cause, and nothing stays running', async () => {
  const env = { DATABASE_URL: postgres.url, COVEY_RESYNC_MS: 'soon' };
  expect(await up(env)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/did not start[^]*COVEY_RESYNC_MS[^]*Its log is/),
  });
  expect(await computer.json(['down'])).toEqual({ stopped: false });
});

test('DATABASE_URL and REDIS_URL replace the embedded servers, and `up` says so', async () => {
  const { stdout } = await up({ DATABASE_URL: postgres.url, REDIS_URL: valkey.url });

  expect(stdout).toContain(`Postgres at 127.0.0.1:${postgres.port}/covey, from DATABASE_URL`);
  expect(stdout).toContain(`Redis at 127.0.0.1:${valkey.port}, from REDIS_URL`);
  expect(stdout).not.toContain(new URL(postgres.url).password);
  expect(Object.keys(computer.state().services).sort()).toEqual(['api', 'node-agent', 'worker']);
  expect(existsSync(join(computer.coveyHome, 'stack/postgres'))).toBe(false);
  expect((await computer.client().listHosts()).items).toMatchObject([{ online: true }]);
});
