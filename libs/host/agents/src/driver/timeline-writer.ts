import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk/unstable';
import type { EventOf, HostEvent } from '@covey/contracts';
import type { Reporter } from '@covey/host/machine';
import type { Quirks } from '../catalogue/agent-entry';
import { clip, fitting } from './bounds';
import { textAt } from './loose';
import { Messages } from './messages';
import type { DriverOptions } from './options';
import { ToolCall } from './tool-call';

/** Turns what an agent says and does into events, in the order in which it happened. */
export class TimelineWriter implements Reporter {
  readonly outputs: Reporter['outputs'];
  private readonly messages: Messages;
  private readonly calls = new Map<string, ToolCall>();
  private lastChunk = '';
  private lastNotice = '';
  private hasFailureMeta = false;

  constructor(
    private readonly options: Pick<DriverOptions, 'reporter' | 'onDelta'>,
    private readonly quirks: Quirks,
    private readonly onCallEnded: (call: ToolCall) => void,
  ) {
    this.outputs = options.reporter.outputs;
    this.messages = new Messages(options);
  }

  /** Records the event after the message that is being written. */
  emit(event: HostEvent): void {
    this.messages.flush();
    this.options.reporter.emit(event);
  }

  notice(level: EventOf<'notice'>['level'], text: string): void {
    this.options.reporter.emit({ type: 'notice', level, text: clip(text, 4000) });
  }

  write(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
      case 'agent_thought_chunk': {
        if (update.content.type !== 'text' || !update.content.text) return;
        const kind = update.sessionUpdate === 'agent_message_chunk' ? 'message' : 'thought';
        this.lastChunk = update.content.text;
        return this.messages.append(kind, update.content.text, update.messageId);
      }
      case 'tool_call':
        return void this.track(update);
      case 'tool_call_update':
        return void (this.calls.has(update.toolCallId) && this.track(update));
      case 'plan': {
        const entries = update.entries.map(({ content, status }) => ({
          text: clip(content),
          status,
        }));
        return this.emit({ type: 'plan', entries: fitting(entries) });
      }
      case 'notice': {
        const level = (['warning', 'error'] as const).find((one) => one === update.severity);
        const text = [update.title, update.description].join('\n').trim();
        // Some are sent again with every turn.
        if (text !== this.lastNotice) this.notice(level ?? 'info', text);
        this.lastNotice = text;
        return;
      }
      case 'session_info_update': {
        const { failureMeta } = this.quirks;
        if (!failureMeta) return;
        this.hasFailureMeta ||= textAt(update._meta, ...failureMeta.path) === failureMeta.value;
        return;
      }
      default:
    }
  }

  track(update: ToolCallUpdate): ToolCall {
    const call =
      this.calls.get(update.toolCallId) ?? new ToolCall(update.toolCallId, this, this.quirks);
    this.calls.set(update.toolCallId, call);
    const wasOpen = !call.hasEnded;
    call.apply(update);
    if (wasOpen && call.hasEnded && update.status === 'completed') this.onCallEnded(call);
    return call;
  }

  startTurn(turnId: string): void {
    this.emit({ type: 'turn.started', turnId });
    for (const [id, call] of this.calls) if (call.hasEnded) this.calls.delete(id);
    this.messages.last = this.lastChunk = '';
    this.hasFailureMeta = false;
  }

  /** Ends all that is open. `failure` is a model's error that the agent passed off as its answer. */
  settle(): { result: string; failure?: string; hadDenial: boolean } {
    this.messages.flush();
    const calls = [...this.calls.values()];
    for (const call of calls) call.end('cancelled');
    const hasFailed = this.hasFailureMeta || this.quirks.failureChunk?.test(this.lastChunk);
    return {
      result: this.messages.last,
      failure: hasFailed ? this.lastChunk : undefined,
      hadDenial: calls.some((call) => call.wasDenied),
    };
  }
}
