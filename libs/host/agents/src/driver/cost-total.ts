import { createHash } from 'node:crypto';
import { readdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readIfPresent, writePrivateFile } from '@covey/host/machine';

const KEPT_MS = 30 * 24 * 3_600_000;

/**
 * The cost that an agent last reported for a conversation. It is on disk because the agent's total
 * carries on when a new process resumes the conversation, and must not be counted again.
 */
export class CostTotal {
  private readonly path: string;
  /** Unknown for a resumed conversation whose file has expired. */
  private usd?: number;
  private isRenewed = false;

  constructor(home: string, conversationId: string, { isResumed }: { isResumed: boolean }) {
    this.path = join(home, 'costs', createHash('sha256').update(conversationId).digest('hex'));
    const stored = isResumed ? readIfPresent(this.path) : '0';
    if (stored !== undefined) this.usd = Number(stored);
  }

  /** Stores the new total, and returns by how much it is known to have changed. */
  advanceTo(usd: number): number {
    const before = this.usd ?? usd;
    if (usd !== this.usd) writePrivateFile(this.path, String(usd));
    this.usd = usd;
    return Number((usd - before).toFixed(9));
  }

  /** Once for each process: renews this conversation's file, and deletes those long unused. */
  renew(): void {
    if (this.isRenewed || this.usd === undefined) return;
    this.isRenewed = true;
    writePrivateFile(this.path, String(this.usd));
    const folder = dirname(this.path);
    for (const path of readdirSync(folder).map((name) => join(folder, name))) {
      const written = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (Date.now() - written > KEPT_MS) rmSync(path, { force: true });
    }
  }
}
