import {
  CoveyError,
  type CancelTurn,
  type List,
  type SendPrompt,
  type Session,
  type SessionQuery,
  type StartSession,
  type Turn,
  type UpdateSession,
} from '@covey/contracts';
import { HostCalls } from '@covey/server/hosts';
import {
  Database,
  found,
  pageArguments,
  toPage,
  type Actor,
  type Person,
} from '@covey/server/platform';
import { Injectable } from '@nestjs/common';
import { storeImages } from './blobs';
import { endProcesses, openAgent, stopAgent, updateAgent } from './lifecycle';
import { locate, planSession, requireUsable } from './placement';
import { readSession, visibleTo } from './session-access';
import type { SessionChange } from './session-change';
import { SessionHooks } from './session-hooks';
import { toSession, typedSession, type SessionRow } from './session-row';
import { SessionStore } from './session-store';
import { cancelQueuedTurns, sendTurn, toTurn } from './turns';
import { costFailure } from './usage';

async function sendFrom(change: SessionChange, actor: Person, prompt: SendPrompt): Promise<Turn> {
  const images = await storeImages(change.tx, change.session.id, prompt.images);
  return sendTurn(change, { text: prompt.text, images, origin: 'person', authorId: actor.id });
}

/** An agent that has started has said what it offers. Before that, its host checks the choice. */
function requireOffered(
  { agent, settings }: SessionRow,
  kind: 'model' | 'mode',
  id?: string,
): void {
  const offered = settings?.[`${kind}s`].map((choice) => choice.id);
  if (id === undefined || !offered || offered.includes(id)) return;
  const choices =
    offered.length > 0 ? `Choose from: ${offered.join(', ')}.` : 'It offers no choice.';
  throw new CoveyError('invalid_request', `${agent} has no ${kind} "${id}". ${choices}`);
}

@Injectable()
export class SessionsService {
  constructor(
    private readonly database: Database,
    private readonly store: SessionStore,
    private readonly calls: HostCalls,
    private readonly hooks: SessionHooks,
  ) {}

  async start(actor: Person, request: StartSession): Promise<Session> {
    const { prompt: text, images } = request;
    if (!text && images.length > 0)
      throw new CoveyError('invalid_request', 'Images need a prompt.');
    const {
      host,
      notice,
      session: draft,
    } = await this.database.as(actor, (tx) => planSession(tx, actor, request));
    const folder = await this.calls.call(host, 'preflight', { agent: draft.agent, dir: draft.dir });
    const { session } = await this.store.create(
      actor,
      async (tx) => ({ ...draft, ...(await locate(tx, draft, folder)) }),
      async (change) => {
        const { agent, hostId, config } = change.session;
        change.audit('session.start', { agent, hostId, permissions: config.permissions });
        if (notice) change.append({ type: 'notice', level: 'warning', text: notice });
        if (text) await sendFrom(change, actor, { text, images });
        else openAgent(change);
      },
    );
    return toSession(session);
  }

  async list(actor: Actor, query: SessionQuery): Promise<List<Session>> {
    const { label, jobs, before } = query;
    const filter = { label, jobId: jobs === 'exclude' ? null : undefined, id: { lt: before } };
    const rows = await this.database.as(actor, (tx) =>
      tx.session.findMany({ where: { AND: [filter, visibleTo(actor)] }, ...pageArguments(query) }),
    );
    return toPage(rows.map(typedSession).map(toSession), query);
  }

  async get(actor: Actor, id: string): Promise<Session> {
    return toSession(await this.database.as(actor, (tx) => readSession(tx, actor, id)));
  }

  update(actor: Person, id: string, { label, ...settings }: UpdateSession): Promise<Session> {
    return this.edit(actor, id, async (change) => {
      const { session } = change;
      session.label = label ?? session.label;
      if (Object.keys(settings).length === 0) return;
      requireOffered(session, 'model', settings.model);
      requireOffered(session, 'mode', settings.mode);
      Object.assign(session.config, settings);
      change.audit('session.configure', settings, actor.id);
      const { permissions, ...choices } = settings;
      // An agent that runs confirms its settings itself.
      if (session.settings && session.phase !== 'ready') Object.assign(session.settings, choices);
      updateAgent(change);
    });
  }

  stop(actor: Person, id: string): Promise<Session> {
    return this.edit(actor, id, async (change) => {
      if (change.session.jobId) await this.hooks.job.stopping(change);
      change.audit('session.stop', {}, actor.id);
      await stopAgent(change);
    });
  }

  restart(actor: Person, id: string): Promise<Session> {
    return this.edit(actor, id, async (change) => {
      if (change.session.jobId) {
        throw new CoveyError(
          'wrong_state',
          'This session belongs to a job. Cancel the job and retry it, or send it feedback.',
        );
      }
      await requireUsable(change.tx, actor, change.session);
      change.audit('session.restart', {}, actor.id);
      await endProcesses(change, 'restarting');
    });
  }

  async send(actor: Person, id: string, prompt: SendPrompt): Promise<Turn> {
    const { result } = await this.store.change(actor, id, async (change) => {
      await requireUsable(change.tx, actor, change.session);
      const failure = costFailure(change.session);
      if (failure) throw new CoveyError(failure.code, failure.message);
      if (change.session.jobId) await this.hooks.job.prompting(change);
      return sendFrom(change, actor, prompt);
    });
    return result;
  }

  getTurn(actor: Actor, sessionId: string, id: string): Promise<Turn> {
    return this.database.as(actor, async (tx) => {
      const row = await tx.turn.findFirst({ where: { id, sessionId, session: visibleTo(actor) } });
      return toTurn(found(row, 'turn', id));
    });
  }

  cancel(actor: Person, id: string, { turnId }: CancelTurn): Promise<Session> {
    return this.edit(actor, id, async (change) => {
      if (turnId)
        found(
          await change.tx.turn.findFirst({ where: { id: turnId, sessionId: id } }),
          'turn',
          turnId,
        );
      await change.tx.turn.updateMany({
        where: { sessionId: id, id: turnId, status: { in: ['queued', 'running'] } },
        data: { withdrawn: true },
      });
      await cancelQueuedTurns(change, turnId);
      const active = change.session.activeTurnId;
      if (active && (turnId ?? active) === active)
        change.command({ type: 'cancel', turnId: active });
    });
  }

  private async edit(
    actor: Person,
    id: string,
    work: (change: SessionChange) => Promise<void>,
  ): Promise<Session> {
    return toSession((await this.store.change(actor, id, work)).session);
  }
}
