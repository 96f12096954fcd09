import { createClient, Stream, type Client, type StreamOptions } from '@covey/client';
import {
  hasEnded,
  type Approval,
  type EventBody,
  type Job,
  type TimelineEvent,
  type Turn,
} from '@covey/contracts';
import { eventually } from './eventually';

export type StoredEvent<Type extends EventBody['type']> = Extract<TimelineEvent, { type: Type }>;

/** A signed-in person, with the waits that tests need. */
export class TestUser {
  readonly client: Client;

  constructor(
    readonly id: string,
    readonly url: string,
    readonly token: string,
  ) {
    this.client = createClient({ url, token });
  }

  static async login(url: string, link: string): Promise<TestUser> {
    const { token } = await createClient({ url }).login({ token: link });
    const { user } = await createClient({ url, token }).getMe();
    return new TestUser(user.id, url, token);
  }

  /** The same person, at another replica. */
  at(url: string): TestUser {
    return new TestUser(this.id, url, this.token);
  }

  /** The caller closes it. */
  stream(options: Partial<StreamOptions> = {}): Stream {
    return new Stream({ url: this.url, token: this.token, ...options });
  }

  async timeline(id: string): Promise<TimelineEvent[]> {
    const events: TimelineEvent[] = [];
    for (;;) {
      const { items, next } = await this.client.listEvents({ id, after: events.length });
      events.push(...items);
      if (!next) return events;
    }
  }

  async events<Type extends EventBody['type']>(
    id: string,
    type: Type,
  ): Promise<StoredEvent<Type>[]> {
    return (await this.timeline(id)).filter(
      (event): event is StoredEvent<Type> => event.type === type,
    );
  }

  /** What the agent has said so far. */
  async messages(id: string): Promise<string[]> {
    return (await this.events(id, 'message')).map(({ text }) => text);
  }

  event<Type extends EventBody['type']>(
    id: string,
    type: Type,
    matches: (event: StoredEvent<Type>) => boolean = () => true,
  ): Promise<StoredEvent<Type>> {
    return eventually(`a ${type} event`, async () => (await this.events(id, type)).find(matches));
  }

  approval(sessionId: string): Promise<Approval> {
    return eventually('an approval', async () => {
      const { items } = await this.client.listApprovals({ sessionId });
      return items.find(({ status }) => status === 'pending');
    });
  }

  turnEnd({ sessionId, id }: Turn): Promise<Turn> {
    return eventually('the turn’s end', async () => {
      const turn = await this.client.getTurn({ id: sessionId, turnId: id });
      return turn.status !== 'queued' && turn.status !== 'running' && turn;
    });
  }

  /** Sends a prompt, and waits for its turn to end. */
  async ask(id: string, text: string): Promise<Turn> {
    return this.turnEnd(await this.client.sendPrompt({ id, text }));
  }

  job(id: string, matches: (job: Job) => boolean): Promise<Job> {
    return eventually(`the job to reach ${String(matches)}`, async () => {
      const job = await this.client.getJob({ id });
      if (matches(job)) return job;
      throw new Error(`It is ${job.status}: ${JSON.stringify(job.error ?? job.waitingFor)}`);
    });
  }

  jobEnd(id: string): Promise<Job> {
    return this.job(id, ({ status }) => hasEnded(status));
  }
}
