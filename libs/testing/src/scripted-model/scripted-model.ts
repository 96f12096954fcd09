import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { type FixtureResponse, LLMock } from '@copilotkit/aimock';

/** The model's answer to one request. */
export type ModelStep =
  /** Ends the turn. */
  | { say: string; think?: string }
  /** In the Responses API, `group.name` calls a tool in a namespace. */
  | { call: string; input: Record<string, unknown> }
  /** An HTTP error, given again to every retry. */
  | { status: number; error: Record<string, unknown>; headers?: Record<string, string> }
  /** Never answers. */
  | { hang: true };

export interface ModelScript {
  /** Give this to the agent. */
  prompt: string;
  /** The bodies of the requests that the script has answered. */
  requests: string[];
}

interface Playback extends ModelScript {
  steps: ModelStep[];
  position: number;
  /** The conversation as it stood at the last request. */
  conversation?: string;
}

/** The answer to the agent's own requests, for a title or the like. It is said to use one token. */
const ASIDE = { say: 'Scripted' };

/** What every answer of a script is said to have used. */
export const MODEL_USAGE = { input: 1000, output: 50 };

/** A model on loopback that speaks the Anthropic, OpenAI and Gemini APIs, and follows scripts. */
export class ScriptedModel {
  /** The hosts that clients asked for when they used it as a proxy. It connects to none. */
  readonly refusedHosts: string[] = [];
  private readonly playbacks = new Map<string, Playback>();
  private readonly formatter = new LLMock({ host: '127.0.0.1', port: 0, journalMaxEntries: 1 });
  private readonly server = createServer((request, response) => {
    this.answer(request, response).catch((error: Error) => response.destroy(error));
  }).on('connect', (request, socket) => {
    this.refusedHosts.push(request.url ?? '');
    socket.on('error', () => undefined).end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });

  static async start(): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    await model.formatter.start();
    await once(model.server.listen(0, '127.0.0.1'), 'listening');
    return model;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /**
   * Each request of a conversation whose latest script is this one gets the next step. So the steps
   * after a `say` answer the following prompts.
   */
  script(prompt: string, ...steps: (ModelStep | ModelStep[])[]): ModelScript {
    const id = randomUUID();
    const playback = { prompt: `${prompt}\n\n[model:${id}]`, requests: [], position: -1 };
    this.playbacks.set(id, { ...playback, steps: steps.flat() });
    return playback;
  }

  async stop(): Promise<void> {
    this.server.close().closeAllConnections();
    await this.formatter.stop();
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await text(request);
    const path = request.url ?? '';
    if (!path.startsWith('/')) this.refusedHosts.push(new URL(path).host);
    if (!/^\/.*(messages|responses|completions|generateContent)(\?|$)/i.test(path)) {
      return void response.writeHead(404).end();
    }
    const step = this.stepFor(body);
    if ('hang' in step) return;
    if ('status' in step) {
      response.writeHead(step.status, { 'content-type': 'application/json', ...step.headers });
      return void response.end(JSON.stringify({ type: 'error', error: step.error }));
    }
    const context = randomUUID();
    this.formatter.addFixture({ match: { context }, response: toFixture(step) });
    const formatted = await fetch(this.formatter.url + path, {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'x-aimock-context': context },
      body,
    });
    const type = formatted.headers.get('content-type') ?? '';
    const answer = await formatted.text();
    response.writeHead(formatted.status, { 'content-type': type });
    response.end(answer.replace(/"name":"(\w+)\.(\w+)"/g, '"namespace":"$1","name":"$2"'));
  }

  private stepFor(body: string): ModelStep {
    const { tools, messages, input, contents } = JSON.parse(body) as Record<string, unknown[]>;
    const conversation = JSON.stringify(messages ?? input ?? contents);
    const id = [...conversation.matchAll(/\[model:([\w-]+)\]/g)].at(-1)?.[1];
    const playback = this.playbacks.get(id ?? '');

    if (!playback || !tools?.length) return ASIDE;
    playback.requests.push(body);
    if (conversation !== playback.conversation) playback.position++;
    playback.conversation = conversation;
    const last = playback.steps.at(-1);
    const ending = last && 'status' in last ? last : { say: 'The script has no more steps.' };
    return playback.steps[playback.position] ?? ending;
  }
}

function toFixture(step: Extract<ModelStep, { say: string } | { call: string }>): FixtureResponse {
  const { input, output } = step === ASIDE ? { input: 0, output: 1 } : MODEL_USAGE;
  const usage = {
    ...{ input_tokens: input, output_tokens: output },
    ...{ prompt_tokens: input, completion_tokens: output },
    ...{ promptTokenCount: input, candidatesTokenCount: output },
  };
  return 'say' in step
    ? { content: step.say, reasoning: step.think, usage }
    : { toolCalls: [{ name: step.call, arguments: JSON.stringify(step.input) }], usage };
}
