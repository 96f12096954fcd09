import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { PrismaPg } from '@prisma/adapter-pg';
import type { Actor, System } from '../actor';
import { Config } from '../config';
import { sha256 } from '../ids';
import { PrismaClient, type Prisma } from './prisma/client';

export type Transaction = Prisma.TransactionClient;

/** Prisma's defaults refuse a burst of requests that the pool would get through in a few seconds. */
const TRANSACTION = { maxWait: 30_000, timeout: 30_000 };

/** Beyond this, a statement's text depends on the length of a list, so there is no end of them. */
const MAX_PREPARED_ARGUMENTS = 32;

/** Planning a query under row-level security costs more than running it, so plans are kept. */
function statementName({ sql, args }: { sql: string; args: unknown[] }): string {
  return args.length <= MAX_PREPARED_ARGUMENTS ? sha256(sql).slice(0, 32) : '';
}

function connect(databaseUrl: string, role: string): PrismaClient {
  const url = new URL(databaseUrl);
  url.searchParams.set('options', `${url.searchParams.get('options') ?? ''} -c role=${role}`);
  const adapter = new PrismaPg(
    { connectionString: url.href, max: 10, min: 1, connectionTimeoutMillis: TRANSACTION.maxWait },
    { statementNameGenerator: statementName },
  );
  return new PrismaClient({ adapter, transactionOptions: TRANSACTION, errorFormat: 'minimal' });
}

/**
 * Two pools. `covey_app` sees only the rows of the actor that its transaction names, and none
 * without one. `covey_system` sees all. Neither owns a table, so neither can lift a policy.
 */
@Injectable()
export class Database implements OnApplicationShutdown {
  /** Never for answering a caller's request about an object: use `as`. */
  readonly system: PrismaClient;
  private readonly app: PrismaClient;

  constructor(config: Config) {
    this.system = connect(config.databaseUrl, 'covey_system');
    this.app = connect(config.databaseUrl, 'covey_app');
  }

  /** Runs one transaction with what the actor may see and change. */
  as<Result>(actor: Actor | System, work: (tx: Transaction) => Promise<Result>): Promise<Result> {
    if (actor.kind === 'system') return this.system.$transaction(work);
    const principal = actor.kind === 'person' ? actor.id : '';
    const session = actor.kind === 'session' ? actor.sessionId : '';
    return this.app.$transaction(async (tx) => {
      await tx.$executeRaw`
        SELECT set_config('covey.principal', ${principal}, true),
               set_config('covey.session', ${session}, true)`;
      return work(tx);
    });
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([this.system.$disconnect(), this.app.$disconnect()]);
  }
}
