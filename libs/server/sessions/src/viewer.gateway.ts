import type { IncomingMessage } from 'node:http';
import { CLOSE, CoveyError } from '@covey/contracts';
import { HostCalls } from '@covey/server/hosts';
import { Authenticator } from '@covey/server/identity';
import { Bus, CLOSE_TRY_AGAIN, closeWith, Database, Log, Timers } from '@covey/server/platform';
import { Injectable } from '@nestjs/common';
import { Gauge } from 'prom-client';
import type { WebSocket } from 'ws';
import { SessionsService } from './sessions.service';
import { TimelineService } from './timeline.service';
import { Viewer, type ViewerServices } from './viewer';

const viewerCount = new Gauge({ name: 'covey_viewers', help: 'Stream sockets on this process.' });

/** Covers slow commits, clocks that differ, and processes that find Redis again later than this one. */
const NOTICE_SLACK_MS = 5000;

@Injectable()
export class ViewerGateway {
  private readonly viewers = new Set<Viewer>();
  private readonly services: ViewerServices;
  private noticesCheckedAt = Date.now();

  constructor(
    private readonly authenticator: Authenticator,
    private readonly database: Database,
    private readonly timers: Timers,
    sessions: SessionsService,
    timeline: TimelineService,
    calls: HostCalls,
    bus: Bus,
    log: Log,
  ) {
    this.services = { sessions, timeline, calls, bus, log };
  }

  start(): void {
    this.timers.resync('Checking viewers', () => this.resync());
    this.timers.resync('Repeating notices', () => this.repeatNotices());
  }

  /** Refuses with a close code, because a browser can't see the status of a refused upgrade. */
  async accept(socket: WebSocket, request: IncomingMessage): Promise<void> {
    socket.pause();
    try {
      const actor = await this.authenticator.identify(request);
      if (socket.readyState !== socket.OPEN) return;
      const viewer = new Viewer(actor, socket, this.services);
      viewerCount.set(this.viewers.add(viewer).size);
      socket.once('close', () => {
        this.viewers.delete(viewer);
        viewerCount.set(this.viewers.size);
      });
    } catch (error) {
      if (error instanceof CoveyError) closeWith(socket, CLOSE.refused, error.message);
      else closeWith(socket, CLOSE_TRY_AGAIN, 'The server is not ready.');
    } finally {
      socket.resume();
    }
  }

  /** While Redis is away, what has changed is read from Postgres. */
  private async repeatNotices(): Promise<void> {
    const now = Date.now();
    const since = this.noticesCheckedAt - NOTICE_SLACK_MS;
    if (this.viewers.size > 0 && this.services.bus.wasDownSince(since)) {
      const byPerson = Map.groupBy(this.viewers, ({ actor }) =>
        actor.kind === 'person' ? actor.id : '',
      );
      const changed = await this.database.system.session.findMany({
        where: { ownerId: { in: [...byPerson.keys()] }, updatedAt: { gte: new Date(since) } },
        select: { id: true, ownerId: true, jobId: true },
      });
      for (const { id, ownerId, jobId } of changed) {
        for (const viewer of byPerson.get(ownerId) ?? []) {
          viewer.tell({ resource: 'session', id });
          if (jobId) viewer.tell({ resource: 'job', id: jobId });
        }
      }
    }
    this.noticesCheckedAt = now;
  }

  /** Ends sockets whose token has gone, and catches up the viewers that a lost message left behind. */
  private async resync(): Promise<void> {
    const viewers = [...this.viewers];
    if (viewers.length === 0) return;
    const good = await this.authenticator.stillGood(viewers.map(({ actor }) => actor.tokenId));
    for (const { actor, socket } of viewers) {
      if (!good.has(actor.tokenId)) closeWith(socket, CLOSE.refused, 'This sign-in has ended.');
    }

    const watches = viewers.flatMap(({ watches }) =>
      [...watches.values()].map(({ watch }) => watch),
    );
    if (watches.length === 0) return;
    const rows = await this.database.system.session.findMany({
      where: { id: { in: watches.map(({ sessionId }) => sessionId) } },
      select: { id: true, lastSeq: true },
    });
    const lastSeqs = new Map(rows.map(({ id, lastSeq }) => [id, lastSeq]));
    for (const watch of watches) {
      if (watch.cursor < (lastSeqs.get(watch.sessionId) ?? 0)) void watch.catchUp();
    }
  }
}
