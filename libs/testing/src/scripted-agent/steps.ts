import { spawn } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ElicitationSchema } from '@agentclientprotocol/sdk/unstable';
import { request, RpcError } from './rpc';
import type { Echo, Step } from './script';
import { Denied, type Turn } from './turn';

export const now = (): number => performance.timeOrigin + performance.now();

export async function playScript(
  turn: Turn,
  steps: Step[],
  echo: (what: Echo) => unknown,
): Promise<void> {
  try {
    for (const step of steps) {
      turn.signal.throwIfAborted();
      await play(turn, step, echo);
    }
  } catch (error) {
    if (!(error instanceof Denied)) throw error;
    await turn.say('Denied.');
  }
}

async function play(turn: Turn, step: Step, echo: (what: Echo) => unknown): Promise<unknown> {
  if ('say' in step) return turn.say(step.say.repeat(step.repeat ?? 1));
  if ('think' in step) return turn.speak('thought', [step.think]);
  if ('stream' in step) {
    return turn.speak('message', count(step.stream, step.stamped), step.delayMs);
  }
  if ('echo' in step) {
    const value = echo(step.echo);
    return turn.say(typeof value === 'string' ? value : JSON.stringify(value));
  }
  if ('read' in step) return turn.read(step.read);
  if ('write' in step) return turn.write(step.write, step.content);
  if ('run' in step) return turn.run(step.run);
  if ('plan' in step) return turn.plan(step.plan);
  if ('question' in step) {
    const answer = { type: 'string', title: 'Answer', enum: step.choices } as const;
    const given = await ask(turn, step.question, { properties: { answer }, required: ['answer'] });
    return turn.say(String(given?.answer ?? 'Declined.'));
  }
  if ('form' in step) {
    const given = await ask(turn, step.form, { properties: step.fields, required: step.required });
    return turn.say(given ? JSON.stringify(given) : 'Declined.');
  }
  if ('usage' in step) return spend(turn, step.usage);
  if ('output' in step) {
    const text = Buffer.alloc(step.output, `${'0123456789'.repeat(7)}\n`).toString();
    return turn.tool({ title: 'Read a long log', kind: 'read' }, async () => ({ text }));
  }
  if ('waitFor' in step) {
    while (!existsSync(turn.path(step.waitFor))) {
      await sleep(20, undefined, step.stubborn ? {} : { signal: turn.signal });
    }
    return;
  }
  if ('detach' in step) {
    const child = spawn('sleep', ['999'], { detached: true, stdio: 'ignore' });
    child.unref();
    return writeFileSync(turn.path(step.detach), String(child.pid));
  }
  if ('mode' in step) {
    turn.conversation.settings.mode = step.mode;
    return turn.update({ sessionUpdate: 'current_mode_update', currentModeId: step.mode });
  }
  if ('modelError' in step) throw new RpcError(-32603, step.modelError);
  if ('usageLimit' in step) {
    const { inMs, resetsAt = inMs && new Date(Date.now() + inMs).toISOString() } = step.usageLimit;
    throw new RpcError(-32003, 'The scripted usage limit is reached.', { resetsAt });
  }
  if ('signedOut' in step) throw new RpcError(-32000, 'Authentication required');
  if ('forget' in step) return turn.conversation.forget();
  process.stderr.write('The script says to crash.\n', () => process.exit(step.crash));
  return new Promise(() => undefined);
}

function* count(chunks: number, stamped = false): Iterable<string> {
  for (let n = 1; n <= chunks; n++) yield `${stamped ? now() : n} `;
}

async function ask(
  turn: Turn,
  message: string,
  schema: ElicitationSchema,
): Promise<Record<string, unknown> | undefined> {
  const { content } = await request<{ content?: Record<string, unknown> }>('elicitation/create', {
    sessionId: turn.conversation.id,
    mode: 'form',
    message,
    requestedSchema: { type: 'object', ...schema },
  });
  turn.signal.throwIfAborted();
  return content;
}

function spend(
  turn: Turn,
  { input, output, costUsd }: Extract<Step, { usage: unknown }>['usage'],
): Promise<void> {
  turn.tokens.inputTokens += input;
  turn.tokens.outputTokens += output;

  return turn.update({
    sessionUpdate: 'usage_update',
    used: input + output,
    size: 200_000,
    cost:
      costUsd === undefined ? null : { amount: turn.conversation.spend(costUsd), currency: 'USD' },
  });
}
