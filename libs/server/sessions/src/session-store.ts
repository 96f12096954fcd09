import { HostCalls } from '@covey/server/hosts';
import {
  Bus,
  changesOf,
  Database,
  type Person,
  type Prisma,
  type System,
  type Transaction,
} from '@covey/server/platform';
import { Injectable } from '@nestjs/common';
import { Counter } from 'prom-client';
import { advance } from './lifecycle';
import { lockSession } from './session-access';
import { SessionChange } from './session-change';
import { ofSession } from './session-channel';
import { SessionHooks } from './session-hooks';
import { typedSession, type SessionRow } from './session-row';

const eventCount = new Counter({
  name: 'covey_timeline_events_total',
  help: 'Timeline events that this process has committed.',
});

type Work<Result> = (change: SessionChange) => Promise<Result>;

export interface Changed<Result> {
  result: Result;
  /** As committed. */
  session: SessionRow;
}

/** The one way to change a session: lock, work, start what can start, commit, then tell. */
@Injectable()
export class SessionStore {
  constructor(
    private readonly database: Database,
    private readonly bus: Bus,
    private readonly calls: HostCalls,
    private readonly hooks: SessionHooks,
  ) {}

  change<Result>(actor: Person | System, id: string, work: Work<Result>): Promise<Changed<Result>> {
    return this.run(actor, (tx) => lockSession(tx, actor, id), work);
  }

  create<Result>(
    actor: Person,
    draft: (tx: Transaction) => Promise<Prisma.SessionUncheckedCreateInput>,
    work: Work<Result>,
  ): Promise<Changed<Result>> {
    const insert = async (tx: Transaction): Promise<SessionRow> =>
      typedSession(await tx.session.create({ data: await draft(tx) }));
    return this.run(actor, insert, (change) => {
      change.noticeable = true;
      return work(change);
    });
  }

  private async run<Result>(
    actor: Person | System,
    open: (tx: Transaction) => Promise<SessionRow>,
    work: Work<Result>,
  ): Promise<Changed<Result>> {
    const { change, result } = await this.database.as(actor, async (tx) => {
      const change = new SessionChange(tx, await open(tx), this.hooks.job);
      const result = await work(change);
      await advance(change);
      await change.write();
      return { change, result };
    });
    this.announce(change);
    return { result, session: change.session };
  }

  private announce({ session, events, hasCommands, noticeable }: SessionChange): void {
    const { id, hostId, ownerId, jobId } = session;
    if (hasCommands) this.calls.deliverCommands(hostId);
    if (events.length > 0) {
      eventCount.inc(events.length);
      this.bus.publish(ofSession(id), { type: 'events', items: events });
    }
    if (!noticeable) return;
    this.bus.publish(changesOf(ownerId), { resource: 'session', id });
    if (!jobId) return;
    this.hooks.job.changed(jobId);
    this.bus.publish(changesOf(ownerId), { resource: 'job', id: jobId });
  }
}
