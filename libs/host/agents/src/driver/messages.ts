import { randomUUID } from 'node:crypto';
import { type Delta, LIMITS } from '@covey/contracts';
import { head, jsonBytes } from './bounds';
import type { DriverOptions } from './options';

const DELTA_LENGTH = 8192;

interface Draft {
  kind: Delta['kind'];
  messageId: string;
  agentsId?: string | null;
  text: string;
  bytes: number;
  isContinuation: boolean;
}

/** Passes chunks on as deltas at once, and records each message and thought when it is whole. */
export class Messages {
  /** The last whole message or, of a very long one, its first event. */
  last = '';
  private draft?: Draft;

  constructor(private readonly options: Pick<DriverOptions, 'reporter' | 'onDelta'>) {}

  append(kind: Delta['kind'], chunk: string, agentsId?: string | null): void {
    if (this.draft?.kind !== kind || this.draft.agentsId !== agentsId) this.flush();
    for (let rest = chunk; rest;) {
      const text = head(rest, DELTA_LENGTH);
      rest = rest.slice(text.length);
      const bytes = jsonBytes(text) - 2;
      const isContinuation = (this.draft?.bytes ?? 0) + bytes > LIMITS.messageBytes;
      if (isContinuation) this.flush();
      this.draft ??= {
        kind,
        messageId: randomUUID(),
        agentsId,
        text: '',
        bytes: 0,
        isContinuation,
      };
      const { draft } = this;
      this.options.onDelta({ kind, messageId: draft.messageId, offset: draft.text.length, text });
      draft.text += text;
      draft.bytes += bytes;
    }
  }

  flush(): void {
    if (!this.draft) return;
    const { kind, messageId, text, isContinuation } = this.draft;
    this.draft = undefined;
    this.options.reporter.emit({ type: kind, messageId, text });
    if (kind === 'message' && !isContinuation && text.trim()) this.last = text;
  }
}
