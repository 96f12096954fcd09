import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { chown, mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CoveyError } from '@covey/contracts';
import { freePort, isPortFree, LOOPBACK } from './ports';
import { installedProgram, openServerFolder } from './server-folder';
import { EmbeddedServer, type ServerOptions } from './service';

const NOBODY = 65534;
const isRoot = process.getuid?.() === 0;

/**
 * Postgres refuses to run as root, and no other user can enter root's home. So it runs as `nobody`
 * with the one capability that opens folders. Unlike a user namespace, this works in a container.
 */
const AS_NOBODY = [
  `--reuid=${NOBODY}`,
  `--regid=${NOBODY}`,
  '--clear-groups',
  '--securebits=+no_setuid_fixup',
  '--inh-caps=+dac_override',
  '--ambient-caps=+dac_override',
];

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
  if (isRoot && process.platform === 'darwin') {
    throw new CoveyError(
      'forbidden',
      'Postgres does not run as root on macOS. Run Covey without sudo, or set DATABASE_URL.',
    );
  }
  const password = await openServerFolder(dir);
  const data = join(dir, 'data');
  if (!existsSync(data)) await createCluster(data, password);
  await removeStalePidFile(data);

  const settings = [...SETTINGS, `port=${port}`].flatMap((setting) => ['-c', setting]);
  return new EmbeddedServer(`postgresql://covey:${password}@${LOOPBACK}:${port}/covey`, {
    ...service,
    name: 'Postgres',
    command: commandLine('postgres', '-D', data, ...settings),
    cwd: dir,
    env: ENV,
    isReady: (output) => output.includes('ready to accept connections'),
    // SIGTERM would wait for every client to leave.
    stopSignal: 'SIGINT',
  });
}

/** Works in a draft folder, so that an interrupted run leaves nothing that looks finished. */
async function createCluster(data: string, password: string): Promise<void> {
  const draft = `${data}.new`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { mode: 0o700 });
  if (isRoot) await chown(draft, NOBODY, NOBODY);

  const locale = ['--encoding=UTF8', '--locale-provider=builtin', '--builtin-locale=C.UTF-8'];
  await run(commandLine('initdb', '-D', draft, '--username=postgres', '--auth=reject', ...locale));
  // The superuser has no password, so nobody can connect as it.
  await writeFile(join(draft, 'pg_hba.conf'), `host all all ${LOOPBACK}/32 scram-sha-256\n`);
  await run(
    commandLine('postgres', '--single', '-D', draft, '-c', 'exit_on_error=on', 'template1'),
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

function commandLine(name: string, ...args: string[]): [string, ...string[]] {
  const program = installedProgram(name);
  return isRoot ? ['setpriv', ...AS_NOBODY, program, ...args] : [program, ...args];
}

async function run([program, ...args]: [string, ...string[]], input?: string): Promise<void> {
  const running = promisify(execFile)(program, args, { env: ENV, cwd: '/' });
  // A program that ends before it reads its input is reported by its exit code.
  running.child.stdin?.on('error', () => {}).end(input);
  try {
    await running;
  } catch (cause) {
    const { stderr, message } = cause as Error & { stderr?: string };
    throw new CoveyError('internal', `The database could not be created.\n${stderr || message}`);
  }
}
