import { CoveyError } from '@covey/contracts';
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

export function advice(variable: string): string {
  return `If it is meant for another program, start Covey without it: env -u ${variable} covey up`;
}
