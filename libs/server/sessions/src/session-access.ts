import {
  notFound,
  type Actor,
  type Person,
  type Prisma,
  type System,
  type Transaction,
} from '@covey/server/platform';
import { typedSession, type SessionRow } from './session-row';

/** The service's own check. Row-level security stands behind it. */
export function visibleTo(actor: Actor): Prisma.SessionWhereInput {
  return actor.kind === 'person' ? { ownerId: actor.id } : { id: actor.sessionId };
}

export async function readSession(tx: Transaction, actor: Actor, id: string): Promise<SessionRow> {
  const row = await tx.session.findFirst({ where: { AND: [{ id }, visibleTo(actor)] } });
  if (!row) throw notFound('session', id);
  return typedSession(row);
}

/** Every change to a session starts here, which is what keeps its numbering free of gaps. */
export async function lockSession(
  tx: Transaction,
  actor: Person | System,
  id: string,
): Promise<SessionRow> {
  const [row] = await tx.$queryRaw<SessionRow[]>`
    SELECT * FROM sessions WHERE id = ${id} FOR NO KEY UPDATE`;
  if (!row || (actor.kind === 'person' && row.ownerId !== actor.id)) throw notFound('session', id);
  return row;
}
