import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { Redis } from 'ioredis';
import { Config } from './config';
import { newId } from './ids';
import { Log } from './log';
import { connectRedis } from './redis';

/** A channel's name, carrying the type of its messages. */
export type Channel<Message> = string & { readonly message?: Message };

type Listener = (message: never) => void;

/**
 * Relays messages between processes. Any of them may be lost, so each listener has a resync.
 * Listeners in the sender's own process are called at once, with or without Redis.
 */
@Injectable()
export class Bus implements OnApplicationShutdown {
  private readonly origin = newId();
  private readonly listeners = new Map<string, Set<Listener>>();
  private readyAt = 0;
  private readonly publisher: Redis;
  private readonly subscriber: Redis;

  constructor(
    config: Config,
    private readonly log: Log,
  ) {
    const options = { enableOfflineQueue: false, autoResubscribe: false, commandTimeout: 5000 };
    this.publisher = connectRedis(config, log, options);
    this.subscriber = connectRedis(config, log, options);
    this.subscriber.on('ready', () => {
      this.readyAt = Date.now();
      void this.listenTo([...this.listeners.keys()]);
    });
    this.subscriber.on('message', (channel: string, text: string) => {
      if (text.startsWith(this.origin)) return;
      this.deliver(channel, JSON.parse(text.slice(this.origin.length)));
    });
  }

  get connected(): boolean {
    return this.publisher.status === 'ready' && this.subscriber.status === 'ready';
  }

  /** Whether other processes' messages may have been missed since then. */
  wasDownSince(time: number): boolean {
    return !this.connected || this.readyAt >= time;
  }

  publish<Message>(channel: Channel<Message>, message: Message): void {
    void this.offer(channel, message);
  }

  /** Publishes, and says whether anybody was listening. Never rejects. */
  async offer<Message>(channel: Channel<Message>, message: Message): Promise<boolean> {
    const heardHere = this.deliver(channel, message);
    const text = this.origin + JSON.stringify(message);
    const heard = this.publisher.publish(channel, text).catch(() => 0);
    return heardHere || (await heard) > 0;
  }

  /** Resolves, with the way to stop, once messages from other processes arrive too. */
  async subscribe<Message>(
    channel: Channel<Message>,
    listener: (message: Message) => void,
  ): Promise<() => void> {
    const listeners = this.listeners.get(channel) ?? new Set();
    this.listeners.set(channel, listeners.add(listener));
    await this.listenTo([channel]);
    return () => {
      if (!listeners.delete(listener) || listeners.size > 0) return;
      this.listeners.delete(channel);
      this.subscriber.unsubscribe(channel).catch(() => {});
    };
  }

  onApplicationShutdown(): void {
    this.publisher.disconnect();
    this.subscriber.disconnect();
  }

  /** A failure means that the connection is down, and `ready` subscribes again. */
  private async listenTo(channels: string[]): Promise<void> {
    if (channels.length > 0) await this.subscriber.subscribe(...channels).catch(() => {});
  }

  private deliver(channel: string, message: unknown): boolean {
    const listeners = this.listeners.get(channel);
    for (const listener of listeners ?? []) {
      try {
        listener(message as never);
      } catch (error) {
        this.log.error('A listener failed', error, { channel });
      }
    }
    return listeners !== undefined;
  }
}
