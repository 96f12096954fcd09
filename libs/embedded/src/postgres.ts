import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { chown, mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { CoveyError } from '@covey/contracts';
import { freePort, isPortFree, LOOPBACK } from './ports';
import { installedProgram, openServerFolder } from './server-folder';
import { EmbeddedServer, type ServerOptions } from './service';
import { dropRoot, type Unprivileged } from './unprivileged';

/** Leaves out the user's `PG*` variables and locale, which would change how it behaves. */
const ENV = { PATH: '/usr/bin:/bin', LC_ALL: 'C' };

const SETTINGS = [
  `listen_addresses=${LOOPBACK}`,
  'unix_socket_directories=',
  'shared_buffers=32MB',
  'max_wal_size=256MB',
  'wal_level=minimal',
  'max_wal_senders=0',
  'max_logical_replication_workers=0',
  'io_method=sync',
  'jit=off',
  'log_checkpoints=off',
];

/**
 * A Postgres that is ready to `start`. Its URL names the database `covey` and its owner, who may
 * create roles and databases but is no superuser. Every database has pgvector.
 */
export async function preparePostgres(options: ServerOptions): Promise<EmbeddedServer> {
  const { dir, port = await freePort(), ...service } = options;
  const password = await openServerFolder(dir);
  const as = await dropRoot([dir, dirname(installedProgram('postgres'))]);
  const data = join(dir, 'data');
  if (!existsSync(data)) await createCluster(as, data, password);
  await removeStalePidFile(data);

  const settings = [...SETTINGS, `port=${port}`].flatMap((setting) => ['-c', setting]);
  return new EmbeddedServer(`postgresql://covey:${password}@${LOOPBACK}:${port}/covey`, {
    ...service,
    name: 'Postgres',
    command: commandLine(as, 'postgres', ['-D', data, ...settings]),
    user: as.user,
    cwd: dir,
    env: ENV,
    isReady: (output) => output.includes('ready to accept connections'),
    // SIGTERM would wait for every client to leave.
    stopSignal: 'SIGINT',
  });
}

/** Works in a draft folder, so that an interrupted run leaves nothing that looks finished. */
async function createCluster(as: Unprivileged, data: string, password: string): Promise<void> {
  const draft = `${data}.new`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { mode: 0o700 });
  if (as.owner) await chown(draft, as.owner.uid, as.owner.gid);

  const locale = ['--encoding=UTF8', '--locale-provider=builtin', '--builtin-locale=C.UTF-8'];
  await run(as, 'initdb', ['-D', draft, '--username=postgres', '--auth=reject', ...locale]);
  // The superuser has no password, so nobody can connect as it.
  await writeFile(join(draft, 'pg_hba.conf'), `host all all ${LOOPBACK}/32 scram-sha-256\n`);
  await run(
    as,
    'postgres',
    ['--single', '-D', draft, '-c', 'exit_on_error=on', 'template1'],
    `CREATE EXTENSION vector
     CREATE ROLE covey LOGIN CREATEROLE CREATEDB PASSWORD '${password}'
     CREATE DATABASE covey OWNER covey\n`,
  );
  await rename(draft, data);
}

/**
 * After a reboot another process may have the file's pid, and Postgres would then never start. The
 * file also names a port: if nothing listens there, its server is gone.
 */
async function removeStalePidFile(data: string): Promise<void> {
  const file = join(data, 'postmaster.pid');
  const port = Number((await readFile(file, 'utf8').catch(() => '')).split('\n')[3]);
  if (!port || (await isPortFree(port))) await rm(file, { force: true });
}

function commandLine(
  { wrapper }: Unprivileged,
  name: string,
  args: string[],
): [string, ...string[]] {
  return [...wrapper, installedProgram(name), ...args] as [string, ...string[]];
}

async function run(as: Unprivileged, name: string, args: string[], input?: string): Promise<void> {
  const [program, ...rest] = commandLine(as, name, args);
  const running = promisify(execFile)(program, rest, { env: ENV, cwd: '/', ...as.user });
  // A program that ends before it reads its input is reported by its exit code.
  running.child.stdin?.on('error', () => {}).end(input);
  try {
    await running;
  } catch (cause) {
    const { stderr, message } = cause as Error & { stderr?: string };
    throw new CoveyError('internal', `The database could not be created.\n${stderr || message}`);
  }
}
