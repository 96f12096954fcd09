import * as acp from '@agentclientprotocol/sdk/unstable';
import { CoveyError, type Failure, toFailure, type TurnFailure, VERSION } from '@covey/contracts';
import type { AgentEntry } from '../catalogue/agent-entry';
import { describeOutdated, versionOf } from '../catalogue/diagnose';
import type { AgentProcess } from './agent-process';
import { failureOfError } from './failures';
import type { DriverOptions } from './options';

/** Generous, because an agent starts the user's MCP servers before it answers. */
const START_DEADLINE_MS = 180_000;

/** The ACP connection to an agent's process. Neither outlives the other. */
export class AgentLink {
  readonly agent: acp.ClientContext;
  /** Undefined if Covey ended it. */
  readonly exited: Promise<Failure | undefined>;
  private readonly connection: acp.ClientConnection;
  private isClosing = false;
  private hasHungUp = false;

  constructor(
    private readonly entry: AgentEntry,
    private readonly process: AgentProcess,
    client: acp.ClientApp,
    private readonly options: Pick<DriverOptions, 'places' | 'signal'>,
  ) {
    this.connection = client.connect(process.stream);
    this.agent = this.connection.agent;
    const hungUp = this.connection.closed.then(() => {
      this.hasHungUp = !this.isClosing;
      return process.end();
    });
    this.exited = Promise.all([process.ended, hungUp]).then(([how]) => {
      if (!this.hasHungUp) return undefined;
      const message = `${entry.title} ${how}.\n${process.lastWords}`.trim();
      return { code: 'agent_failed', message };
    });
  }

  async initialize(): Promise<acp.AgentCapabilities> {
    const { protocolVersion, agentCapabilities } = await this.starting(() =>
      this.agent.request('initialize', {
        protocolVersion: 1,
        clientInfo: { name: 'covey', title: 'Covey', version: VERSION },
        clientCapabilities: {
          session: { notices: {} },
          elicitation: { form: {} },
          // Has a command's output sent as it is, and not as Markdown.
          _meta: { terminal_output: true },
        },
      }),
    );
    if (protocolVersion === 1) return agentCapabilities ?? {};
    await this.close();
    const message = `${this.entry.title} speaks version ${protocolVersion} of ACP, and Covey speaks 1.`;
    throw new CoveyError('agent_failed', message);
  }

  /** Runs a step of the start. If it fails, hangs or is given up, the process is ended. */
  async starting<Result>(step: () => Promise<Result>): Promise<Result> {
    const { signal, places } = this.options;
    const { promise: givenUp, reject } = Promise.withResolvers<never>();
    const abort = (): void => reject(signal.reason);
    const timer = setTimeout(() => reject(this.silence()), START_DEADLINE_MS);
    signal.addEventListener('abort', abort);
    try {
      signal.throwIfAborted();
      return await Promise.race([step(), givenUp]);
    } catch (cause) {
      const { code, message } = await this.explain(cause, 'agent_failed');
      await this.close();
      signal.throwIfAborted();
      const { entry } = this;
      const outdated =
        code === 'agent_failed' && describeOutdated(entry, await versionOf(entry, places.env));
      if (!outdated) throw new CoveyError(code, message, { cause });
      const fix = `To update it, run: ${entry.oldest?.update}`;
      throw new CoveyError('agent_not_installed', `${entry.title} ${outdated}. ${fix}`, { cause });
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
    }
  }

  /** Why a request to the agent failed. */
  async explain(error: unknown, otherwise: 'model_failed' | 'agent_failed'): Promise<TurnFailure> {
    if (!this.connection.signal.aborted) {
      return error instanceof acp.RequestError
        ? failureOfError(this.entry, error, otherwise)
        : toFailure(error, 'agent_failed');
    }
    return (await this.exited) ?? { code: 'interrupted', message: 'The agent was stopped.' };
  }

  async close(): Promise<void> {
    this.isClosing = true;
    await this.process.end();
    await this.exited;
  }

  private silence(): CoveyError {
    const message =
      `${this.entry.title} did not answer within ${START_DEADLINE_MS / 1000} seconds. Check that ` +
      `"${this.entry.command.join(' ')}" starts and speaks ACP.\n${this.process.lastWords}`;
    return new CoveyError('agent_failed', message.trim());
  }
}
