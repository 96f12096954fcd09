import type { Prisma, Transaction } from '@covey/server/platform';

export interface Audited {
  /** The principal in whose name it was done. Null for Covey itself. */
  actorId: string | null;
  action: string;
  targetId: string;
  teamId?: string;
  /** Ids, names, kinds and outcomes. Never a prompt, a command's text or an output. */
  details?: Prisma.InputJsonObject;
}

/** Takes the transaction of the change itself, so that neither exists without the other. */
export async function audit(tx: Transaction, ...entries: Audited[]): Promise<void> {
  if (entries.length === 0) return;
  await tx.auditEntry.createMany({ data: entries.map((entry) => ({ details: {}, ...entry })) });
}
