import { mkdir, mkdtemp, readdir, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import pg from 'pg';
import { freePort, isPortFree, preparePostgres, prepareValkey } from './index';

let scratch;
let server;

beforeEach(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'covey embedded '));
});

afterEach(async () => {
  await server?.stop();
  await rm(scratch, { recursive: true });
});

async function query(url, sql) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}

async function command(url, ...args) {
  const client = new Redis(url).on('error', () => {});
  try {
    return await client.call(...args);
  } finally {
    client.disconnect();
  }
}

test('Postgres has pgvector, admits only its owner, and keeps its data when killed', async () => {
  await mkdir(join(scratch, 'data.new', 'left by an interrupted run'), { recursive: true });
  server = await preparePostgres({ dir: scratch });
  await server.start();

  expect(
    await query(server.url, 'SELECT rolsuper, rolcreaterole FROM pg_roles WHERE rolname = user'),
  ).toEqual([{ rolsuper: false, rolcreaterole: true }]);
  for (const user of ['covey', 'postgres']) {
    const guess = `postgresql://${user}:guess@127.0.0.1:${server.port}/covey`;
    await expect(query(guess, 'SELECT 1')).rejects.toThrow('password authentication failed');
  }
  const second = await preparePostgres({ dir: scratch });
  await expect(second.start()).rejects.toThrow('"postmaster.pid" already exists');
  await query(server.url, `CREATE TABLE kept AS SELECT '[1,2]'::vector AS v, lower('É') AS t`);

  await server.kill();
  await server.start();
  await server.stop();
  server = await preparePostgres({ dir: scratch });
  await server.start();
  expect(await query(server.url, 'SELECT * FROM kept')).toEqual([{ v: '[1,2]', t: 'é' }]);
});

test('Valkey wants its password, and starts empty every time', async () => {
  server = await prepareValkey({ dir: scratch });
  await server.start();
  await expect(command(`redis://127.0.0.1:${server.port}`, 'PING')).rejects.toThrow('NOAUTH');
  await command(server.url, 'SET', 'key', 'value');

  await server.stop();
  await server.start();
  expect(await command(server.url, 'GET', 'key')).toBeNull();
  expect((await readdir(scratch)).sort()).toEqual(['password', 'valkey.conf']);
});

test('a failed start shows the cause', async () => {
  const port = await freePort();
  const squatter = createServer();
  await new Promise((resolve) => squatter.listen(port, '127.0.0.1', resolve));
  try {
    expect(await isPortFree(port)).toBe(false);
    server = await prepareValkey({ dir: scratch, port });
    await expect(server.start()).rejects.toThrow(/Valkey did not start[^]*Address already in use/);
  } finally {
    squatter.close();
  }
});
