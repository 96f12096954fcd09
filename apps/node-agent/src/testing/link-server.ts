import { randomUUID, verify } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import {
  challengeText,
  CLOSE,
  type Command,
  HostFrame,
  type HostFrameOf,
  type HostInfo,
  type HostMethod,
  LIMITS,
  LINK_PATH,
  LINK_VERSION,
  type OutboxRecord,
  type ServerFrame,
} from '@covey/contracts';
import { type WebSocket, WebSocketServer } from 'ws';
import { until } from '@covey/testing';

/** The server's side of the link, with switches for the faults that tests need. */
export class LinkServer {
  /** Every frame that arrived, repeats included. */
  readonly frames: HostFrame[] = [];
  info?: HostInfo;
  connections = 0;
  /** `down` cuts each connection. `mute` stores batches and does not answer them. */
  mode: 'up' | 'down' | 'mute' | 'revoked' = 'up';
  private socket?: WebSocket;
  private unacknowledged: Command[] = [];
  private readonly stored = new Map<string, OutboxRecord[]>();
  private readonly cursors = new Map<string, number>();

  private constructor(
    private readonly server: WebSocketServer,
    private readonly publicKey: string,
  ) {
    server.on('connection', (socket) => this.accept(socket));
  }

  static async start(publicKey: string): Promise<LinkServer> {
    const options = { host: '127.0.0.1', port: 0, path: LINK_PATH, maxPayload: LIMITS.bodyBytes };
    const server = new WebSocketServer(options);
    await once(server, 'listening');
    return new LinkServer(server, publicKey);
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  get isConnected(): boolean {
    return this.socket !== undefined;
  }

  records(sessionId: string): OutboxRecord[] {
    return this.stored.get(sessionId) ?? [];
  }

  send(frame: ServerFrame): void {
    this.socket?.send(JSON.stringify(frame));
  }

  /** Sent again at each connection until it is acknowledged. */
  command(command: Command): void {
    this.unacknowledged.push(command);
    this.send({ type: 'command', command });
  }

  async call(method: HostMethod, params: unknown): Promise<HostFrameOf<'reply'>> {
    const id = randomUUID();
    this.send({ type: 'call', id, method, params });
    const replies = (): HostFrameOf<'reply'>[] => this.frames.filter((f) => f.type === 'reply');
    return until(() => replies().find((reply) => reply.id === id));
  }

  /** Cuts the link, and meets the next connection in `mode`. */
  cut(mode: LinkServer['mode'] = 'up'): void {
    this.mode = mode;
    this.socket = undefined;
    for (const client of this.server.clients) client.terminate();
  }

  async close(): Promise<void> {
    this.cut('down');
    await new Promise((resolve) => this.server.close(resolve));
  }

  private accept(socket: WebSocket): void {
    if (this.mode === 'down') return socket.terminate();
    const nonce = randomUUID();
    socket.send(JSON.stringify({ type: 'challenge', version: LINK_VERSION, nonce }));
    socket.on('close', () => {
      if (this.socket === socket) this.socket = undefined;
    });
    socket.on('message', (data: Buffer) => {
      const frame = HostFrame.parse(JSON.parse(data.toString()));
      this.frames.push(frame);
      if (frame.type === 'hello') this.greet(socket, frame, nonce);
      if (frame.type === 'info') this.info = frame.info;
      if (frame.type === 'batch') this.commit(frame);
    });
  }

  private greet(socket: WebSocket, hello: HostFrameOf<'hello'>, nonce: string): void {
    const signed = Buffer.from(challengeText(hello.hostId, nonce));
    const isGenuine = verify(null, signed, this.publicKey, Buffer.from(hello.signature, 'base64'));
    if (!isGenuine || this.mode === 'revoked') return socket.close(CLOSE.refused, 'Revoked.');
    this.socket = socket;
    this.info = hello.info;
    this.connections++;
    this.send({ type: 'welcome' });
    for (const command of this.unacknowledged) this.send({ type: 'command', command });
  }

  private commit({ sessionId, producer, first, records }: HostFrameOf<'batch'>): void {
    const cursor = this.cursors.get(producer) ?? 0;
    if (first > cursor + 1) throw new Error(`Record ${first} came after record ${cursor}.`);
    const through = Math.max(cursor, first + records.length - 1);
    this.cursors.set(producer, through);
    this.stored.set(sessionId, this.records(sessionId).concat(records.slice(cursor + 1 - first)));
    const acked = records.findLast((record) => record.kind === 'ack')?.seq ?? 0;
    this.unacknowledged = this.unacknowledged.filter(
      (command) => command.sessionId !== sessionId || command.seq > acked,
    );
    if (this.mode !== 'mute') this.send({ type: 'committed', sessionId, producer, through });
  }
}
