import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasErrorCode, readIfPresent } from '@covey/host/machine';
import type { Logger } from 'pino';
import { type Evidence, type Mark, membersOf } from './membership';
import { type ProcessRow, readProcessTable } from './process-table';

const GRACE_MS = 2000;
const GIVE_UP_MS = 15_000;

/** Finds and ends everything that this keeper, or a dead one before it, has started. */
export class SessionProcesses {
  private readonly file: string;
  private readonly evidence: Evidence;
  private isWatching = false;
  private isStale = false;

  constructor(
    sessionFolder: string,
    private readonly mark: Mark,
    private readonly log: Logger,
  ) {
    this.file = join(sessionFolder, 'processes.json');
    // The file is not flushed. A power cut may empty it, but also ends the processes.
    this.evidence = JSON.parse(readIfPresent(this.file) || '{"marks":[],"seen":{}}') as Evidence;
    this.evidence.marks.push(mark.value);
  }

  /** Whether an earlier keeper died with processes that may still run. */
  get mayHaveOrphans(): boolean {
    return this.evidence.marks.length > 1;
  }

  /** Call this before starting anything. */
  save(): void {
    writeFileSync(`${this.file}.new`, JSON.stringify(this.evidence), { mode: 0o600 });
    renameSync(`${this.file}.new`, this.file);
  }

  /** Call this once none is left. */
  forget(): void {
    rmSync(this.file, { force: true });
  }

  /** Where the mark can be shed, notes who belongs while parents and groups still show it. */
  async observe(): Promise<void> {
    if (this.mark.isIndelible) return;
    this.isStale = true;
    if (this.isWatching) return;
    this.isWatching = true;
    try {
      while (this.isStale) {
        this.isStale = false;
        if ((await this.find()).length > 0) this.save();
      }
    } catch (err) {
      this.log.warn({ err }, 'Could not note the session’s processes');
    } finally {
      this.isWatching = false;
    }
  }

  /** SIGTERM, then SIGKILL. Returns the pids of any that outlast both, such as another user's. */
  async end(): Promise<number[]> {
    const start = performance.now();
    const asked = new Set<number>();
    const untouchable = new Set<number>();
    for (let pause = 5; ; pause = Math.min(pause * 2, 100)) {
      const pids = (await this.find()).map((row) => row.pid);
      const elapsed = performance.now() - start;
      if (pids.every((pid) => untouchable.has(pid)) || elapsed > GIVE_UP_MS) return pids;
      for (const pid of pids) {
        if (elapsed < GRACE_MS && asked.has(pid)) continue;
        asked.add(pid);
        try {
          process.kill(pid, elapsed < GRACE_MS ? 'SIGTERM' : 'SIGKILL');
        } catch (error) {
          if (!hasErrorCode(error, 'ESRCH')) untouchable.add(pid);
        }
      }
      await sleep(pause);
    }
  }

  private async find(): Promise<ProcessRow[]> {
    const members = membersOf(await readProcessTable(), this.evidence, process.pid);
    this.evidence.seen = Object.fromEntries(members.map((row) => [row.pid, row.started]));
    return members;
  }
}
