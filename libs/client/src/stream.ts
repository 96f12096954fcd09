import {
  CLOSE,
  CoveyError,
  PING_INTERVAL_MS,
  STREAM_PATH,
  type Change,
  type Delta,
  type StreamMessage,
  type TimelineEvent,
  type ViewerMessage,
} from '@covey/contracts';
import type { ClientOptions } from './client';

export interface Watcher {
  /** Each event once, in order, across any number of reconnections. */
  onEvents(events: TimelineEvent[]): void;
  onDelta?(delta: Delta): void;
  /** Every stored event has been delivered. Called again after each reconnection. */
  onLive?(): void;
  onError?(error: CoveyError): void;
}

export interface StreamOptions extends Pick<ClientOptions, 'url' | 'token'> {
  /** Changes are not replayed: fetch again whenever this reports true. */
  onConnection?(connected: boolean): void;
  onChange?(change: Change): void;
  /** The sign-in is no longer good, and the stream has closed. */
  onRefused?(error: CoveyError): void;
}

const PONG_DEADLINE_MS = 5000;

/** One socket for live timelines and change notices. It reconnects, and resumes from its cursors. */
export class Stream {
  private readonly watches = new Map<string, { after: number; watcher: Watcher }>();
  private readonly options: StreamOptions;
  private socket?: WebSocket;
  private timer?: ReturnType<typeof setTimeout>;
  private failures = 0;
  private closed = false;

  constructor(options: StreamOptions) {
    this.options = options;
    this.connect();
  }

  /** Follows a session from the event after `after`, replacing any earlier watch on it. */
  watch(sessionId: string, after: number, watcher: Watcher): () => void {
    const watch = { after, watcher };
    this.watches.set(sessionId, watch);
    this.send({ type: 'watch', sessionId, after });
    return () => {
      if (this.watches.get(sessionId) !== watch) return;
      this.watches.delete(sessionId);
      this.send({ type: 'unwatch', sessionId });
    };
  }

  /** Checks the connection now. A socket can die unnoticed while a device sleeps. */
  wake(): void {
    if (this.closed) return;
    if (!this.socket) return this.connect();
    this.send({ type: 'ping' });
    this.schedule(PONG_DEADLINE_MS, () => this.lose());
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.timer);
    this.drop();
  }

  private connect(): void {
    const { url, token } = this.options;
    const address = new URL(STREAM_PATH, url.replace(/^http/, 'ws'));
    // Node's WebSocket takes headers in the place of protocols.
    const init = token ? { headers: { authorization: `Bearer ${token}` } } : undefined;
    const socket = new WebSocket(address, init as string[] | undefined);
    this.socket = socket;
    this.schedule(PING_INTERVAL_MS, () => this.lose());

    socket.onopen = () => {
      for (const [sessionId, { after }] of this.watches) {
        this.send({ type: 'watch', sessionId, after });
      }
      this.wake();
      this.options.onConnection?.(true);
    };
    socket.onmessage = ({ data }) => {
      this.failures = 0;
      this.schedule(PING_INTERVAL_MS, () => this.wake());
      this.receive(JSON.parse(data as string) as StreamMessage);
    };
    socket.onclose = ({ code, reason }) => {
      if (code !== CLOSE.refused) return this.lose();
      this.close();
      const error = new CoveyError('unauthenticated', reason);
      this.options.onRefused?.(error);
      for (const { watcher } of this.watches.values()) watcher.onError?.(error);
    };
  }

  private receive(message: StreamMessage): void {
    if (message.type === 'pong') return;
    if (message.type === 'changed') return this.options.onChange?.(message);
    const watch = this.watches.get(message.sessionId);
    if (!watch) return;
    switch (message.type) {
      case 'events': {
        // What was in flight for a watch that has been replaced may overlap, or leave a gap.
        const fresh = message.items.filter((event) => event.seq > watch.after);
        if (fresh[0]?.seq !== watch.after + 1) return;
        watch.after += fresh.length;
        return watch.watcher.onEvents(fresh);
      }
      case 'delta':
        return watch.watcher.onDelta?.(message.delta);
      case 'live':
        return watch.watcher.onLive?.();
      case 'refused':
        this.watches.delete(message.sessionId);
        return watch.watcher.onError?.(new CoveyError(message.error.code, message.error.message));
    }
  }

  private lose(): void {
    this.drop();
    const ceiling = Math.min(5000, 200 * 2 ** this.failures++);
    this.schedule(ceiling * (0.5 + Math.random() / 2), () => this.connect());
    this.options.onConnection?.(false);
  }

  private drop(): void {
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.socket = undefined;
  }

  private send(message: ViewerMessage): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  private schedule(ms: number, action: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(action, ms);
  }
}
