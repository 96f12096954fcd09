import type { Delta, Failure, JobStatus, TimelineEvent } from '@covey/contracts';
import type { ApprovalItem, Item, ItemBody, Mark, PromptItem, ToolItem } from './timeline-items';

/** A message that is still being written. */
interface Draft {
  key: string;
  type: Delta['kind'];
  text: string;
  /** The offset that has been reached. With pieces missing, it is not the text's length. */
  end: number;
  /** A turn has ended since its last piece, so it may never be finished. */
  stale: boolean;
}

export interface Timeline {
  items: Item[];
  /** Each item's place in `items`, by key. */
  places: Map<string, number>;
  /** Keys of the tools, commands and approvals that have not ended. */
  unfinished: Set<string>;
  drafts: Draft[];
  queued: PromptItem[];
  /** The open turn. */
  turn?: { id: string; started: boolean };
  /** How many turns have started. Agents reuse tool call ids from one turn to another. */
  turnCount: number;
  /** A turn, its agent and its job often all report one failure. */
  lastError?: string;
}

export const EMPTY_TIMELINE: Timeline = {
  items: [],
  places: new Map(),
  unfinished: new Set(),
  drafts: [],
  queued: [],
  turnCount: 0,
};

const JOB_MARKS: Partial<Record<JobStatus, Mark>> = {
  succeeded: 'jobSucceeded',
  failed: 'jobFailed',
  cancelled: 'jobCancelled',
};

/** Items that the events do not touch keep their identity, so they are not rendered again. */
export function applyEvents(timeline: Timeline, events: TimelineEvent[]): Timeline {
  const next = {
    ...timeline,
    items: [...timeline.items],
    places: new Map(timeline.places),
    unfinished: new Set(timeline.unfinished),
  };
  for (const event of events) apply(next, event);
  return next;
}

/** Deltas are not stored: they can start mid-message, skip, repeat, or follow the whole message. */
export function applyDelta(timeline: Timeline, delta: Delta): Timeline {
  const key = `${delta.kind}:${delta.messageId}`;
  if (timeline.places.has(key)) return timeline;
  const known = timeline.drafts.find((draft) => draft.key === key);
  // A piece from the very start fills whatever was missed.
  const isWhole = delta.offset === 0 && delta.text.length >= (known?.end ?? 0);
  const { text = '', end = 0 } = (!isWhole && known) || {};
  const added = delta.offset > end ? `…${delta.text}` : delta.text.slice(end - delta.offset);
  const draft: Draft = {
    key,
    type: delta.kind,
    text: text + added,
    end: Math.max(end, delta.offset + delta.text.length),
    stale: false,
  };
  const drafts = known
    ? timeline.drafts.map((other) => (other === known ? draft : other))
    : [...timeline.drafts, draft];
  return { ...timeline, drafts };
}

/** What is being written, to be shown after the items. */
export function growingItems({ drafts, turn }: Timeline): Item[] {
  if (!turn) return [];
  return drafts
    .filter(({ stale }) => !stale)
    .map(({ key, type, text }) => ({ key, type, text, growing: true }));
}

export function openApprovals(timeline: Timeline): (Item & ApprovalItem)[] {
  return [...timeline.unfinished].flatMap((key) => find(timeline, key, 'approval') ?? []);
}

function apply(timeline: Timeline, event: TimelineEvent): void {
  const add = (body: ItemBody): void => put(timeline, `${body.type}#${event.seq}`, body);
  const mark = (name: Mark): void => add({ type: 'mark', mark: name });
  const fail = (error: Failure | null | undefined): void => {
    if (!error || error.message === timeline.lastError) return;
    timeline.lastError = error.message;
    add({ type: 'error', error });
  };
  const toolKey = (id = ''): string => `tool:${timeline.turnCount}:${id}`;

  switch (event.type) {
    case 'prompt':
      if (event.queued) timeline.queued = [...timeline.queued, event];
      else openTurn(timeline, event);
      return;
    case 'turn.started': {
      const prompt = dequeue(timeline, event.turnId);
      if (prompt) openTurn(timeline, prompt);
      timeline.turn = { id: event.turnId, started: true };
      timeline.turnCount += 1;
      return;
    }
    case 'turn.ended': {
      const prompt = dequeue(timeline, event.turnId);
      if (prompt) add({ ...prompt, unsent: true });
      else if (event.outcome === 'cancelled') mark('cancelled');
      if (timeline.turn?.id === event.turnId) closeTurn(timeline);
      return fail(event.error);
    }
    case 'message':
    case 'thought': {
      const key = `${event.type}:${event.messageId}`;
      timeline.drafts = timeline.drafts.filter((draft) => draft.key !== key);
      const text = (find(timeline, key, event.type)?.text ?? '') + event.text;
      return put(timeline, key, { type: event.type, text });
    }
    case 'tool': {
      const key = toolKey(event.toolCallId);
      const { allowedBy, onlyAsks } = find(timeline, key, 'tool') ?? {};
      return put(timeline, key, { ...event, allowedBy, onlyAsks }, event.status === 'running');
    }
    case 'permission.decided': {
      const tool = find(timeline, toolKey(event.toolCallId), 'tool');
      if (!tool || event.decision === 'deny') return add(event);
      return put(timeline, tool.key, { ...tool, allowedBy: event.by }, tool.status === 'running');
    }
    case 'plan':
      return put(timeline, `plan:${timeline.turnCount}`, event);
    case 'command.started': {
      const body = { ...event, type: 'command', status: 'running' } as const;
      return put(timeline, `command:${event.runId}`, body, true);
    }
    case 'command.finished': {
      const body = { ...event, type: 'command', status: 'finished' } as const;
      return put(timeline, `command:${event.runId}`, { ...body, command: event.result.command });
    }
    case 'checks.finished':
      abandon(timeline);
      return fail(event.error);
    case 'approval.requested': {
      const tool = find(timeline, toolKey(event.request.toolCallId), 'tool');
      // An MCP server's tool can ask in the middle of other work, which must stay in view.
      if (event.request.kind === 'question' && tool?.kind === 'other' && !isMcp(tool)) {
        put(timeline, tool.key, { ...tool, onlyAsks: true }, tool.status === 'running');
      }
      const body = { ...event, type: 'approval', status: 'pending' } as const;
      return put(timeline, `approval:${event.approvalId}`, body, true);
    }
    case 'approval.answered': {
      const item = find(timeline, `approval:${event.approvalId}`, 'approval');
      if (item?.status !== 'pending') return;
      const answeredBy = event.authorName;
      return put(timeline, item.key, { ...item, status: 'sent', answeredBy }, true);
    }
    case 'approval.resolved': {
      const item = find(timeline, `approval:${event.approvalId}`, 'approval');
      if (item) put(timeline, item.key, { ...item, status: event.outcome, values: event.values });
      return;
    }
    case 'notice':
    case 'workspace.ready':
      return add(event);
    case 'agent.ready':
      if (event.conversation !== 'new') mark(event.conversation);
      return;
    case 'agent.exited':
      return fail(event.error);
    case 'session.stopped':
      abandon(timeline);
      fail(event.error);
      return mark('stopped');
    case 'job.status': {
      const ending = JOB_MARKS[event.status];
      if (!ending) return;
      // A job stops its session as it ends, and one line can say both.
      const last = timeline.items.at(-1);
      if (last?.type === 'mark' && last.mark === 'stopped') timeline.items.pop();
      fail(event.error);
      return mark(ending);
    }
    case 'job.reviewed':
      return mark(event.review);
    case 'agent.settings':
    case 'usage':
    case 'workspace.saved':
    case 'workspace.removed':
      // The session or the job holds these.
      return;
  }
}

function isMcp({ name = '' }: ToolItem): boolean {
  return name.startsWith('mcp__');
}

function find<Type extends Item['type']>(
  { items, places }: Timeline,
  key: string,
  type: Type,
): (Item & { type: Type }) | undefined {
  const item = items[places.get(key) ?? -1];
  return item?.type === type ? (item as Item & { type: Type }) : undefined;
}

function put(timeline: Timeline, key: string, body: ItemBody, unfinished = false): void {
  const place = timeline.places.get(key) ?? timeline.items.length;
  timeline.places.set(key, place);
  timeline.items[place] = { ...body, key };
  if (unfinished) timeline.unfinished.add(key);
  else timeline.unfinished.delete(key);
}

function dequeue(timeline: Timeline, turnId: string): PromptItem | undefined {
  const prompt = timeline.queued.find((queued) => queued.turnId === turnId);
  if (prompt) timeline.queued = timeline.queued.filter((queued) => queued !== prompt);
  return prompt;
}

function openTurn(timeline: Timeline, prompt: PromptItem): void {
  put(timeline, `prompt:${prompt.turnId}`, prompt);
  timeline.turn = { id: prompt.turnId, started: false };
  timeline.lastError = undefined;
}

function closeTurn(timeline: Timeline): void {
  timeline.turn = undefined;
  // Hidden and not dropped, because the next turn's deltas can overtake this event.
  timeline.drafts = timeline.drafts.map((draft) => ({ ...draft, stale: true }));
  abandon(timeline);
}

/** A host that dies reports no end for what was running. */
function abandon(timeline: Timeline): void {
  for (const key of timeline.unfinished) {
    const approval = find(timeline, key, 'approval');
    const running = find(timeline, key, 'tool') ?? find(timeline, key, 'command');
    if (approval) put(timeline, key, { ...approval, status: 'withdrawn' });
    if (running) put(timeline, key, { ...running, status: 'cancelled' });
  }
}
