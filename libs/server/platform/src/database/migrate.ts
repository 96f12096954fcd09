import { randomUUID } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import pg from 'pg';
import { sha256 } from '../ids';

/** Prisma's own table, so that its tools can read this database's history. */
const CREATE_HISTORY = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY,
    checksum varchar(64) NOT NULL,
    finished_at timestamptz,
    migration_name varchar(255) NOT NULL,
    logs text,
    rolled_back_at timestamptz,
    started_at timestamptz NOT NULL DEFAULT now(),
    applied_steps_count integer NOT NULL DEFAULT 0
  )`;

const TABLES = `
  SELECT relname AS name FROM pg_class
  WHERE relkind IN ('r', 'p') AND relnamespace = current_schema()::regnamespace
    AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = pg_class.oid AND deptype = 'e')
  ORDER BY relname`;

/** A developer's shell often has DATABASE_URL set for their own application. */
async function refuseAnothersDatabase(client: pg.Client): Promise<void> {
  const tables = (await client.query<{ name: string }>(TABLES)).rows.map(({ name }) => name);
  const [first] = tables.filter((name) => name !== '_prisma_migrations');
  if (!first || (tables.includes('_prisma_migrations') && tables.includes('principals'))) return;
  throw new Error(
    `The database in DATABASE_URL holds tables that are not Covey’s, such as "${first}", so it was left alone.`,
  );
}

/** Applies what is missing, each migration whole or not at all. Any number may run at once. */
export async function migrate(databaseUrl: string, folder: string): Promise<void> {
  const entries = await readdir(folder, { withFileTypes: true });
  const names = entries.filter((entry) => entry.isDirectory()).map((entry) => entry.name);

  const client = new pg.Client({ connectionString: databaseUrl, connectionTimeoutMillis: 10_000 });
  await client.connect().catch((cause: NodeJS.ErrnoException) => {
    throw new Error(
      `The database in DATABASE_URL can’t be used (${cause.message || cause.code}).`,
      { cause },
    );
  });
  try {
    await client.query(`SELECT pg_advisory_lock(hashtext('covey:migrate'))`);
    await refuseAnothersDatabase(client);
    await client.query(CREATE_HISTORY);
    const history = await client.query<{ name: string; checksum: string }>(
      'SELECT migration_name AS name, checksum FROM _prisma_migrations',
    );
    const applied = new Map(history.rows.map(({ name, checksum }) => [name, checksum]));
    const unknown = [...applied.keys()].find((name) => !names.includes(name));
    if (unknown) {
      throw new Error(
        `The database has the migration "${unknown}", which this Covey does not know. ` +
          'A newer Covey has used it, so upgrade this one.',
      );
    }

    for (const name of names.sort()) {
      const sql = await readFile(join(folder, name, 'migration.sql'), 'utf8');
      const checksum = sha256(sql);
      if (applied.get(name) === checksum) continue;
      if (applied.has(name))
        throw new Error(`The migration "${name}" changed after it was applied.`);
      await client.query('BEGIN');
      await client.query(sql);
      await client.query(
        `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
         VALUES ($1, $2, $3, now(), 1)`,
        [randomUUID(), checksum, name],
      );
      await client.query('COMMIT');
    }
  } finally {
    await client.end();
  }
}
