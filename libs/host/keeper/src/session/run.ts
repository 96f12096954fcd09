import {
  type Answer,
  type CommandBody,
  CoveyError,
  type Failure,
  type SessionSpec,
  toFailure,
} from '@covey/contracts';
import type { AgentDriver } from '@covey/host/agents';
import { startAgent } from './agent-start';
import type { KeeperContext } from './context';
import { Steps } from './steps';
import { failedTurn, type TurnEnd } from './timeline-writer';
import { allowedDir, reserveWorkplace, type Workplace } from './workplace';

type Body<Type> = Extract<CommandBody, { type: Type }>;

const CANCELLED: TurnEnd = { outcome: 'cancelled', result: '' };
const CHECKS_STOPPED: Failure = {
  code: 'interrupted',
  message: 'The session was stopped before its checks had finished.',
};

/**
 * A session's life from one stop to the next, under one token. `open`, `prompt` and `check` wait
 * for each other. Everything else takes effect at once.
 */
export class Run {
  private readonly steps: Steps;
  private readonly stopping = new AbortController();
  private starting?: AbortController;
  private failure?: Failure;
  private workplace?: Workplace;
  private driver?: AgentDriver;
  private turnWithAgent?: string;
  private isPaused = false;

  /**
   * @param after the end of the run before this one
   * @param onVacant there is no agent, and nothing left to do
   */
  constructor(
    private readonly context: KeeperContext,
    private spec: SessionSpec,
    after: Promise<void>,
    private readonly onVacant: () => void,
  ) {
    this.steps = new Steps(() => this.checkVacancy());
    this.steps.add(() => after);
  }

  update(spec: SessionSpec): void {
    this.spec = spec;
    // A model or mode that the agent refuses fails the next prompt, which applies them again.
    this.driver?.update(this.agentSpec).catch((error: unknown) => {
      this.context.log.warn({ err: error }, 'The agent refused its new settings');
    });
  }

  open(): void {
    // The failure is on the timeline, as `agent.exited`.
    this.steps.add(() => this.readyAgent().then(ignore, ignore));
  }

  prompt(prompt: Body<'prompt'>): void {
    this.steps.add(async () => {
      const end = await this.takeTurn(prompt).catch((error: unknown) =>
        this.stopping.signal.aborted ? CANCELLED : failedTurn(toFailure(error)),
      );
      this.context.timeline.closeLeftovers();
      this.context.timeline.endTurn(prompt.turnId, this.inLightOfStop(end));
    });
  }

  cancel(turnId: string): void {
    if (turnId === this.turnWithAgent) return this.driver?.cancel();
    if (!this.isOpen(turnId)) return;
    this.starting?.abort(new Error('The turn was cancelled.'));
    this.context.timeline.endTurn(turnId, CANCELLED);
  }

  /** Rejects if the folder is no longer allowed, since the answer could set the agent to work. */
  async answer(approvalId: string, answer: Answer): Promise<void> {
    await allowedDir(this.context, this.spec);
    this.driver?.answer(approvalId, answer);
  }

  check({ checkId, commands }: Body<'check'>): void {
    const { signal } = this.stopping;
    this.steps.add(async () => {
      const end = await this.enter()
        .then(async ({ workspace }) => {
          if (!workspace) throw new CoveyError('invalid_request', 'Only a job has checks.');
          return { results: await workspace.check(commands, signal) };
        })
        .catch((error: unknown) => ({ results: [], error: toFailure(error) }));
      const stopped = signal.aborted && { error: this.failure ?? CHECKS_STOPPED };
      this.context.timeline.finishChecks(checkId, { ...end, ...stopped });
    });
  }

  setPaused(isPaused: boolean): void {
    if (isPaused === this.isPaused) return;
    this.isPaused = isPaused;
    if (isPaused) this.driver?.pause();
    else this.driver?.resume();
  }

  /** Cuts short whatever is under way or waiting. An open turn fails with `failure`, if given. */
  interrupt(failure?: Failure): void {
    this.failure = failure;
    this.stopping.abort(new Error('The session was stopped.'));
    this.setPaused(false);
    if (this.turnWithAgent) this.driver?.cancel();
  }

  /** After `interrupt`. When this resolves, every command of the run has been answered. */
  async end(): Promise<void> {
    const { processes } = this.context;
    await processes.observe();
    await this.driver?.close();
    // A step may be waiting for a process that ignores the abort, or for a pipe that a stray holds.
    if (!this.steps.isIdle) await processes.end();
    await this.steps.done;
  }

  private async takeTurn({ turnId, text, images }: Body<'prompt'>): Promise<TurnEnd> {
    if (!this.isOpen(turnId)) return CANCELLED;
    const driver = await this.readyAgent();
    if (!this.isOpen(turnId) || this.stopping.signal.aborted) return CANCELLED;
    this.turnWithAgent = turnId;
    try {
      return await driver.prompt({ turnId, text, images });
    } finally {
      this.turnWithAgent = undefined;
    }
  }

  /** An agent that dies of being stopped has not failed. */
  private inLightOfStop(end: TurnEnd): TurnEnd {
    if (!this.stopping.signal.aborted || end.outcome === 'completed') return end;
    return { ...(this.failure ? failedTurn(this.failure) : CANCELLED), result: end.result };
  }

  private async readyAgent(): Promise<AgentDriver> {
    const running = this.driver;
    if (running) await this.enter();
    return running && running === this.driver ? running : this.start();
  }

  private async start(): Promise<AgentDriver> {
    const starting = (this.starting = new AbortController());
    try {
      const driver = await startAgent(this.context, {
        workplace: await this.enter(),
        spec: this.agentSpec,
        signal: AbortSignal.any([starting.signal, this.stopping.signal]),
        onSpawned: (spawned) => {
          this.driver = spawned;
          this.update(this.spec);
          if (this.isPaused) spawned.pause();
        },
      });
      void driver.exited.then((error) => this.reportExit(error));
      return driver;
    } catch (error) {
      this.reportExit(starting.signal.aborted ? undefined : toFailure(error));
      throw error;
    } finally {
      this.starting = undefined;
    }
  }

  /** Each step begins here, so each is refused once the owner withdraws the folder. */
  private async enter(): Promise<Workplace> {
    this.stopping.signal.throwIfAborted();
    if (this.workplace) await allowedDir(this.context, this.spec);
    return (this.workplace ??= await reserveWorkplace(this.context, this.spec));
  }

  private reportExit(error?: Failure): void {
    this.driver = undefined;
    if (this.stopping.signal.aborted) return;
    this.context.timeline.emit({ type: 'agent.exited', error });
    this.checkVacancy();
  }

  private checkVacancy(): void {
    if (this.steps.isIdle && !this.driver && !this.stopping.signal.aborted) this.onVacant();
  }

  /** The server's copy of the conversation's id lags by whatever is still in the outbox. */
  private get agentSpec(): SessionSpec {
    const { conversationId = this.spec.conversationId } = this.context.outbox.ledger;
    return { ...this.spec, conversationId };
  }

  private isOpen(turnId: string): boolean {
    return this.context.outbox.ledger.turns.includes(turnId);
  }
}

function ignore(): void {}
