import { CoveyError, toFailure } from '@covey/contracts';
import { preparePostgres, prepareValkey } from '@covey/embedded';
import { stackPath } from './state';
import type { Supervisor } from './supervisor';

export interface Replacements {
  DATABASE_URL?: string;
  REDIS_URL?: string;
}

export interface Databases {
  databaseUrl: string;
  redisUrl: string;
  external: string[];
}

const TABLES = `
  SELECT relname AS name FROM pg_class
  WHERE relkind IN ('r', 'p') AND relnamespace = current_schema()::regnamespace
    AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = pg_class.oid AND deptype = 'e')
  ORDER BY relname`;

/** Starts Postgres and Valkey, but not one that a variable replaces. */
export async function startDatabases(
  supervisor: Supervisor,
  { DATABASE_URL, REDIS_URL }: Replacements,
): Promise<Databases> {
  const external = [
    ...(DATABASE_URL
      ? [describe('DATABASE_URL', DATABASE_URL, 'Postgres', /^postgres(ql)?:$/)]
      : []),
    ...(REDIS_URL ? [describe('REDIS_URL', REDIS_URL, 'Redis', /^rediss?:$/)] : []),
  ];
  if (DATABASE_URL) await refuseAnothersDatabase(DATABASE_URL);

  const embed = async (
    name: 'postgres' | 'valkey',
    prepare: typeof prepareValkey,
  ): Promise<string> => {
    const dir = stackPath(supervisor.home, name);
    const server = await prepare({ dir, ...supervisor.optionsFor(name) });
    await supervisor.run(name, server, server.port);
    return server.url;
  };
  const [databaseUrl, redisUrl] = await Promise.all([
    DATABASE_URL || embed('postgres', preparePostgres),
    REDIS_URL || embed('valkey', prepareValkey),
  ]);
  return { databaseUrl, redisUrl, external };
}

function describe(variable: string, address: string, kind: string, protocol: RegExp): string {
  const url = URL.parse(address);
  if (!url || !protocol.test(url.protocol)) {
    throw new CoveyError('invalid_request', `${variable} is no ${kind} URL. ${advice(variable)}`);
  }
  return `${kind} at ${url.host}${url.pathname}, from ${variable}`;
}

function advice(variable: string): string {
  return `If it is meant for another program, start Covey without it: env -u ${variable} covey up`;
}

/**
 * A developer's shell often has DATABASE_URL for their own application. Migrating checks a database
 * that has a migration history, so this checks one that has none.
 */
async function refuseAnothersDatabase(connectionString: string): Promise<void> {
  const { default: pg } = await import('pg');
  const client = new pg.Client({ connectionString, connectionTimeoutMillis: 10_000 });
  let tables: string[];
  try {
    await client.connect();
    tables = (await client.query<{ name: string }>(TABLES)).rows.map(({ name }) => name);
  } catch (error) {
    const reason = toFailure(error).message || (error as NodeJS.ErrnoException).code;
    throw new CoveyError(
      'internal',
      `The database in DATABASE_URL can’t be used (${reason}). ${advice('DATABASE_URL')}`,
    );
  } finally {
    await client.end();
  }
  if (tables.length === 0 || tables.includes('_prisma_migrations')) return;
  throw new CoveyError(
    'wrong_state',
    `The database in DATABASE_URL holds tables that are not Covey’s, such as "${tables[0]}", so it was left alone. ${advice('DATABASE_URL')}`,
  );
}
