import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { readIfPresent, writePrivateFile } from '@covey/host/machine';

/**
 * The cost that an agent last reported for a conversation. It is on disk because the agent's total
 * carries on when a new process resumes the conversation, and must not be counted again.
 */
export class CostTotal {
  private readonly path: string;

  constructor(home: string, conversationId: string) {
    this.path = join(home, 'costs', createHash('sha256').update(conversationId).digest('hex'));
  }

  /** Stores the new total, and returns by how much it has changed. */
  advanceTo(usd: number): number {
    const before = Number(readIfPresent(this.path) ?? 0);
    if (usd !== before) writePrivateFile(this.path, String(usd));
    return Number((usd - before).toFixed(9));
  }
}
