import { randomUUID } from 'node:crypto';
import type { Command, CommandBody, EventOf, HostEvent, SessionSpec } from '@covey/contracts';
import { eventually } from '@covey/testing';
import type { LinkServer } from './link-server';

/** A session as the server sees it. */
export class RemoteSession {
  readonly id = randomUUID();
  readonly sent: Command[] = [];

  constructor(
    private readonly server: LinkServer,
    public spec: SessionSpec,
  ) {}

  send(body: CommandBody): void {
    const command = { sessionId: this.id, seq: this.sent.length + 1, spec: this.spec, body };
    this.sent.push(command);
    this.server.command(command);
  }

  /** Returns the turn's id. */
  prompt(text: string): string {
    const turnId = randomUUID();
    this.send({ type: 'prompt', turnId, text, images: [] });
    return turnId;
  }

  ended(turnId: string): Promise<EventOf<'turn.ended'>> {
    return this.waitFor('turn.ended', (event) => event.turnId === turnId);
  }

  turn(text: string): Promise<EventOf<'turn.ended'>> {
    return this.ended(this.prompt(text));
  }

  stop(): Promise<EventOf<'session.stopped'>> {
    const earlier = this.all('session.stopped');
    this.send({ type: 'stop' });
    return this.waitFor('session.stopped', (event) => !earlier.includes(event));
  }

  get events(): HostEvent[] {
    return this.server.records(this.id).flatMap((r) => (r.kind === 'event' ? [r.event] : []));
  }

  all<Type extends HostEvent['type']>(type: Type): Extract<HostEvent, { type: Type }>[] {
    return this.events.filter((e): e is Extract<HostEvent, { type: Type }> => e.type === type);
  }

  waitFor<Type extends HostEvent['type']>(
    type: Type,
    matches: (event: Extract<HostEvent, { type: Type }>) => boolean = () => true,
  ): Promise<Extract<HostEvent, { type: Type }>> {
    return eventually(
      () => `${type}, after ${JSON.stringify(this.events.slice(-8)).slice(-4000)}`,
      () => this.all(type).find(matches),
    );
  }
}
