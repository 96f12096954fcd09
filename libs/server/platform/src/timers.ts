import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Config } from './config';
import { Log } from './log';

/** Repeating work that never overlaps itself, survives its own errors and ends at shutdown. */
@Injectable()
export class Timers implements OnModuleDestroy {
  private readonly shutdown = new AbortController();
  private readonly loops: Promise<void>[] = [];

  constructor(
    private readonly config: Config,
    private readonly log: Log,
  ) {}

  every(ms: number, what: string, work: () => Promise<unknown>): void {
    this.loops.push(this.repeat(ms, what, work));
  }

  resync(what: string, work: () => Promise<unknown>): void {
    this.every(this.config.resyncMs, what, work);
  }

  async onModuleDestroy(): Promise<void> {
    this.shutdown.abort();
    await Promise.all(this.loops);
  }

  private async repeat(ms: number, what: string, work: () => Promise<unknown>): Promise<void> {
    const { signal } = this.shutdown;
    while (!signal.aborted) {
      await work().catch((error: unknown) => this.log.error(`${what} failed`, error));
      await sleep(ms, undefined, { signal }).catch(() => {});
    }
  }
}
