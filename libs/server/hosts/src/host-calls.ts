import {
  CoveyError,
  HOST_CALLS,
  type HostMethod,
  type HostParams,
  type HostResult,
} from '@covey/contracts';
import { Bus, newId, validate, type Rows } from '@covey/server/platform';
import { Injectable } from '@nestjs/common';
import { replyTo, toHost, type Reply } from './host-channel';

export const CALL_DEADLINE_MS: Record<HostMethod, number> = {
  preflight: 10_000,
  listFolders: 10_000,
  accept: 60_000,
};

/** Reaches a host from any process, through the replica that holds its link. */
@Injectable()
export class HostCalls {
  constructor(private readonly bus: Bus) {}

  /** Has the host's unacknowledged commands sent now, and not at the next resync. */
  deliverCommands(hostId: string): void {
    this.bus.publish(toHost(hostId), { type: 'commands' });
  }

  /** Has the message that a session is writing sent again from its start. */
  askForDraft(hostId: string, sessionId: string): void {
    this.bus.publish(toHost(hostId), { type: 'draft.wanted', sessionId });
  }

  async call<Method extends HostMethod>(
    host: Pick<Rows.Host, 'id' | 'name'>,
    method: Method,
    params: HostParams<Method>,
  ): Promise<HostResult<Method>> {
    const id = newId();
    const reply = Promise.withResolvers<Reply>();
    const unsubscribe = await this.bus.subscribe(replyTo(host.id, id), reply.resolve);
    const timer = setTimeout(() => reply.resolve({ lost: true }), CALL_DEADLINE_MS[method]);
    try {
      const heard = await this.bus.offer(toHost(host.id), { type: 'call', id, method, params });
      if (!heard) throw new HostOffline(host);
      const answer = await reply.promise;
      if (answer.lost) throw new HostOffline(host, { mayHaveActed: true });
      if (answer.error) throw new CoveyError(answer.error.code, answer.error.message);
      return validate(HOST_CALLS[method].result, answer.result) as HostResult<Method>;
    } finally {
      clearTimeout(timer);
      unsubscribe();
    }
  }
}

export class HostOffline extends CoveyError {
  /** The call was sent, so only its answer may be missing. */
  readonly mayHaveActed: boolean;

  constructor({ name }: { name: string }, { mayHaveActed = false } = {}) {
    super(
      'host_offline',
      `The machine "${name}" does not answer. Wake it, and run \`covey doctor\` there.`,
    );
    this.mayHaveActed = mayHaveActed;
  }
}
