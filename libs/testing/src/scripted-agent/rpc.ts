// JSON-RPC over standard input and output. The ACP SDK would double the time that the agent takes
// to start, and the benchmarks need an agent whose own start is next to nothing.
import { createInterface } from 'node:readline';

export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly data?: unknown,
  ) {
    super(message);
  }
}

interface Message {
  id?: number | string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string; data?: unknown };
}

const awaited = new Map<Message['id'], (reply: Message) => void>();
let lastId = 0;

/** Resolves when the pipe has taken the message, so a client that stops reading pauses the agent. */
export function send(message: Message): Promise<void> {
  const line = `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
  return new Promise((resolve) => process.stdout.write(line, () => resolve()));
}

export async function request<Result>(method: string, params: unknown): Promise<Result> {
  const id = ++lastId;
  const { result, error } = await new Promise<Message>((resolve) => {
    awaited.set(id, resolve);
    void send({ id, method, params });
  });
  awaited.delete(id);
  if (error) throw new RpcError(error.code, error.message);
  return result as Result;
}

export function serve(handlers: Record<string, (params: never) => unknown>): void {
  async function handle({ id, method = '', params }: Message): Promise<void> {
    try {
      const handler = handlers[method];
      if (!handler) throw new RpcError(-32601, `Method not found: ${method}`);
      const result = (await handler(params as never)) ?? {};
      if (id !== undefined) await send({ id, result });
    } catch (error) {
      const { code, message, data } =
        error instanceof RpcError ? error : new RpcError(-32603, String(error));
      if (id !== undefined) await send({ id, error: { code, message, data } });
    }
  }

  createInterface({ input: process.stdin })
    .on('line', (line) => {
      const message = JSON.parse(line) as Message;
      if (message.method) void handle(message);
      else awaited.get(message.id)?.(message);
    })
    .on('close', () => process.exit());
}
