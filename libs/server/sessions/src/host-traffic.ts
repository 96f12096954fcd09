import { CoveyError, type HostFrameOf } from '@covey/contracts';
import { HostHooks, type SessionTraffic } from '@covey/server/hosts';
import { Bus, Database, notFound, SYSTEM, Timers } from '@covey/server/platform';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { ingest } from './ingest';
import { markStopped, stopAgent } from './lifecycle';
import { recapOf } from './recap';
import { ofSession } from './session-channel';
import { SessionStore } from './session-store';

/** Takes in what hosts report. A host affects only the sessions that were placed on it. */
@Injectable()
export class HostTraffic implements SessionTraffic, OnApplicationBootstrap {
  constructor(
    private readonly store: SessionStore,
    private readonly database: Database,
    private readonly bus: Bus,
    private readonly timers: Timers,
    hooks: HostHooks,
  ) {
    hooks.traffic = this;
    hooks.onRevoked.push(() => this.abandonRevoked());
  }

  onApplicationBootstrap(): void {
    this.timers.resync('Ending revoked machines’ sessions', () => this.abandonRevoked());
  }

  async commit(hostId: string, batch: HostFrameOf<'batch'>): Promise<boolean> {
    try {
      await this.store.change(SYSTEM, batch.sessionId, async (change) => {
        if (change.session.hostId !== hostId) throw notFound('session', batch.sessionId);
        await ingest(change, batch);
      });
      return true;
    } catch (error) {
      if (error instanceof CoveyError && error.code === 'not_found') return false;
      throw error;
    }
  }

  relay(hostId: string, { sessionId, delta }: HostFrameOf<'delta'>): void {
    this.bus.publish(ofSession(sessionId), { type: 'delta', hostId, delta });
  }

  async recap(hostId: string, id: string): Promise<string> {
    const owned = await this.database.system.session.count({ where: { id, hostId } });
    return owned ? recapOf(this.database.system, id) : '';
  }

  /** A revoked machine stops its own sessions, but can no longer say so. */
  private async abandonRevoked(): Promise<void> {
    const sessions = await this.database.system.session.findMany({
      where: { host: { revokedAt: { not: null } }, phase: { not: 'stopped' } },
      select: { id: true },
    });
    for (const { id } of sessions) {
      await this.store.change(SYSTEM, id, async (change) => {
        await stopAgent(change);
        await markStopped(change, { type: 'session.stopped' });
      });
    }
  }
}
