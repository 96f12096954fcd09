import { randomUUID } from 'node:crypto';
import type { Answer, ApprovalRequest } from '@covey/contracts';
import type { Reporter } from '@covey/host/machine';
import { jsonBytes } from './bounds';

/** The agent gets a longer answer too, but the event can't hold it. */
const VALUES_BYTES = 768 * 1024;

/** The requests that wait for a person. Each is resolved once. */
export class Approvals {
  private readonly pending = new Map<string, (answer?: Answer) => void>();

  constructor(private readonly reporter: Reporter) {}

  /** Undefined when the request was withdrawn. */
  async ask(request: ApprovalRequest, signal: AbortSignal): Promise<Answer | undefined> {
    if (signal.aborted) return undefined;
    const approvalId = randomUUID();
    const { promise, resolve } = Promise.withResolvers<Answer | undefined>();
    const withdraw = (): void => this.resolve(approvalId);
    this.pending.set(approvalId, resolve);
    signal.addEventListener('abort', withdraw);
    this.reporter.emit({ type: 'approval.requested', approvalId, request });
    return promise.finally(() => signal.removeEventListener('abort', withdraw));
  }

  /** With no answer, it is withdrawn. */
  resolve(approvalId: string, answer?: Answer): void {
    const settle = this.pending.get(approvalId);
    if (!settle) return;
    this.pending.delete(approvalId);
    this.reporter.emit({
      type: 'approval.resolved',
      approvalId,
      outcome: !answer ? 'withdrawn' : answer.decision === 'allow' ? 'allowed' : 'denied',
      ...(answer?.values && jsonBytes(answer.values) < VALUES_BYTES && { values: answer.values }),
    });
    settle(answer);
  }

  withdrawAll(): void {
    for (const approvalId of this.pending.keys()) this.resolve(approvalId);
  }
}
