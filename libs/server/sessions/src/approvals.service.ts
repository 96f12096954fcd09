import { CoveyError, type Answer, type Approval, type List } from '@covey/contracts';
import { addProjectRule, RulesService } from '@covey/server/identity';
import { Database, found, type Person, type Transaction } from '@covey/server/platform';
import { Injectable } from '@nestjs/common';
import { checkAnswer } from './answer';
import { OPEN, toApproval } from './approvals';
import { visibleTo } from './session-access';
import type { SessionChange } from './session-change';
import { isStopping } from './session-row';
import { SessionStore } from './session-store';

async function readApproval(tx: Transaction, actor: Person, id: string): Promise<Approval> {
  const row = await tx.approval.findFirst({ where: { id, session: visibleTo(actor) } });
  return toApproval(found(row, 'approval', id));
}

async function requireUnanswered(
  { tx, session }: SessionChange,
  approval: Approval,
): Promise<void> {
  if (approval.answeredBy) {
    const user = await tx.user.findUnique({ where: { id: approval.answeredBy } });
    const who = user?.name ?? 'Somebody else';
    throw new CoveyError('approval_already_answered', `${who} has answered this already.`);
  }
  if (approval.status !== 'pending' || isStopping(session)) {
    throw new CoveyError('wrong_state', 'The agent no longer waits for this answer.');
  }
}

@Injectable()
export class ApprovalsService {
  constructor(
    private readonly database: Database,
    private readonly store: SessionStore,
    private readonly rules: RulesService,
  ) {}

  async list(actor: Person, sessionId?: string): Promise<List<Approval>> {
    const rows = await this.database.as(actor, (tx) =>
      tx.approval.findMany({
        where: {
          ...OPEN,
          sessionId,
          session: { ...visibleTo(actor), phase: { notIn: ['stopping', 'restarting'] } },
        },
        orderBy: { createdAt: 'asc' },
      }),
    );
    return { items: rows.map(toApproval) };
  }

  get(actor: Person, id: string): Promise<Approval> {
    return this.database.as(actor, (tx) => readApproval(tx, actor, id));
  }

  async answer(actor: Person, id: string, answer: Answer): Promise<Approval> {
    const { sessionId } = await this.get(actor, id);
    const { result, session } = await this.store.change(actor, sessionId, async (change) => {
      const { tx, session } = change;
      // Read again under the session's lock, so that of two answers the second sees the first.
      const approval = await readApproval(tx, actor, id);
      await requireUnanswered(change, approval);

      const rule = checkAnswer(approval.request, answer);
      if (rule && answer.remember === 'project' && session.projectId) {
        await addProjectRule(tx, actor, session.projectId, { rule, scope: 'personal' });
      } else if (rule) {
        session.config.rules.push(rule);
      }

      const data = { status: 'sent', answeredBy: actor.id } as const;
      await tx.approval.updateMany({ where: { id }, data });
      change.append({
        type: 'approval.answered',
        approvalId: id,
        authorId: actor.id,
        authorName: actor.name,
      });
      change.command({ type: 'answer', approvalId: id, answer });
      const { decision, remember } = answer;
      change.audit('approval.answer', { approvalId: id, decision, remember }, actor.id);
      change.noticeable = true;
      return { ...approval, ...data };
    });
    if (answer.remember === 'project' && session.projectId)
      await this.rules.announce(session.projectId);
    return result;
  }
}
