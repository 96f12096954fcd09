import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type {
  RequestPermissionResponse,
  SessionUpdate,
  ToolCall,
} from '@agentclientprotocol/sdk/unstable';
import type { Conversation } from './conversation';
import { request, send } from './rpc';
import type { Step } from './script';

export class Denied extends Error {}

/** What the scripted agent can do while it answers one prompt. */
export class Turn {
  readonly tokens = { inputTokens: 0, outputTokens: 0 };

  constructor(
    readonly conversation: Conversation,
    readonly signal: AbortSignal,
  ) {}

  path(name: string): string {
    return resolve(this.conversation.cwd, name);
  }

  update(update: SessionUpdate): Promise<void> {
    return send({ method: 'session/update', params: { sessionId: this.conversation.id, update } });
  }

  async speak(kind: 'message' | 'thought', chunks: Iterable<string>, delayMs = 0): Promise<void> {
    const messageId = randomUUID();
    for (const text of chunks) {
      await this.update({
        sessionUpdate: `agent_${kind}_chunk`,
        messageId,
        content: { type: 'text', text },
      });
      if (delayMs) await sleep(delayMs);
      this.signal.throwIfAborted();
    }
  }

  say(text: string): Promise<void> {
    return this.speak('message', [text]);
  }

  plan(steps: Extract<Step, { plan: unknown }>['plan']): Promise<void> {
    return this.update({
      sessionUpdate: 'plan',
      entries: steps.map(({ text, status }) => ({ content: text, status, priority: 'medium' })),
    });
  }

  async read(name: string): Promise<string> {
    const path = this.path(name);
    const call = { title: `Read ${name}`, name: 'Read', locations: [{ path }] };
    const { text } = await this.tool({ ...call, kind: 'read' }, async () => ({
      text: readFileSync(path, 'utf8'),
    }));
    return text;
  }

  async write(name: string, newText: string): Promise<void> {
    const path = this.path(name);
    const oldText = existsSync(path) ? readFileSync(path, 'utf8') : null;
    const call = { title: `Edit ${name}`, name: 'Write', locations: [{ path }] };
    await this.tool(
      { ...call, kind: 'edit', content: [{ type: 'diff', path, oldText, newText }] },
      async () => {
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, newText);
        return { text: '' };
      },
    );
  }

  /** Whether the command succeeded. */
  async run(command: string): Promise<boolean> {
    const { failed } = await this.tool(
      { title: command, name: 'Shell', kind: 'execute', rawInput: { command } },
      async () => {
        const child = spawn(command, {
          shell: true,
          cwd: this.conversation.cwd,
          signal: this.signal,
          stdio: ['ignore', 'pipe', 'pipe'],
        });
        let text = '';
        for (const stream of [child.stdout, child.stderr]) {
          stream.setEncoding('utf8').on('data', (chunk: string) => (text += chunk));
        }
        const [code] = await once(child, 'close');
        return { text, failed: code !== 0 };
      },
    );
    return !failed;
  }

  /** Reports a tool call around `act`. For anything but reading, it asks first. */
  async tool(
    call: Omit<ToolCall, 'toolCallId'>,
    act: () => Promise<{ text: string; failed?: boolean }>,
  ): Promise<{ text: string; failed?: boolean }> {
    const toolCallId = randomUUID();
    await this.update({ sessionUpdate: 'tool_call', toolCallId, status: 'pending', ...call });
    if (call.kind !== 'read' && !(await this.isAllowed(toolCallId))) {
      await this.update({ sessionUpdate: 'tool_call_update', toolCallId, status: 'failed' });
      throw new Denied();
    }
    const result = await act();
    await this.update({
      sessionUpdate: 'tool_call_update',
      toolCallId,
      status: result.failed ? 'failed' : 'completed',
      rawOutput: result.text,
    });
    return result;
  }

  private async isAllowed(toolCallId: string): Promise<boolean> {
    if (this.conversation.settings.mode === 'unasked') return true;
    const { outcome } = await request<RequestPermissionResponse>('session/request_permission', {
      sessionId: this.conversation.id,
      toolCall: { toolCallId },
      options: [
        { optionId: 'always', name: 'Always allow', kind: 'allow_always' },
        { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
        { optionId: 'deny', name: 'Deny', kind: 'reject_once' },
      ],
    });
    this.signal.throwIfAborted();
    if (outcome.outcome !== 'selected') return false;
    if (outcome.optionId === 'always') this.conversation.settings.mode = 'unasked';
    return outcome.optionId !== 'deny';
  }
}
