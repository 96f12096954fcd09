import type { HostFrameOf } from '@covey/contracts';
import { Injectable } from '@nestjs/common';

/** What the sessions domain does with a host's frames. */
export interface SessionTraffic {
  /** False when the session is not this host's. */
  commit(hostId: string, batch: HostFrameOf<'batch'>): Promise<boolean>;
  relay(hostId: string, frame: HostFrameOf<'delta'>): void;
  recap(hostId: string, sessionId: string): Promise<string>;
}

/** Where the domains above this one attach themselves. */
@Injectable()
export class HostHooks {
  traffic!: SessionTraffic;
  readonly onLinked: ((hostId: string) => Promise<void>)[] = [];
  readonly onRevoked: (() => Promise<void>)[] = [];
}
