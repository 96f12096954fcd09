import { isDeepStrictEqual } from 'node:util';
import * as acp from '@agentclientprotocol/sdk/unstable';
import {
  type AgentSettings,
  type Answer,
  CoveyError,
  type Failure,
  type SessionSpec,
  type TurnFailure,
} from '@covey/contracts';
import type { AgentEntry } from '../catalogue/agent-entry';
import { findAgent } from '../catalogue/catalogue';
import { AgentLink } from './agent-link';
import type { AgentProcess } from './agent-process';
import { Approvals } from './approvals';
import { Conversation } from './conversation';
import { failureOfStop, failureOfText } from './failures';
import { Gatekeeper } from './gatekeeper';
import { launch } from './launch';
import { textAt } from './loose';
import { admitMcpServers } from './mcp-servers';
import type { DriverOptions, Prompt, TurnResult } from './options';
import { askQuestion } from './questions';
import { allowsAll, Settings } from './settings';
import { TimelineWriter } from './timeline-writer';
import { UsageMeter } from './usage';

const CANCEL_DEADLINE_MS = 10_000;

/** One agent's process and its conversation. */
export class AgentDriver {
  readonly pid: number;
  /** Resolves when its process group has gone, with a failure unless Covey ended it. */
  readonly exited: Promise<Failure | undefined>;
  private readonly link: AgentLink;
  private readonly timeline: TimelineWriter;
  private readonly approvals: Approvals;
  private readonly usage: UsageMeter;
  private spec: SessionSpec;
  private capabilities: acp.AgentCapabilities = {};
  private conversation?: Conversation;
  private settings?: Settings;
  /** The spec whose model and mode have been chosen, and what was last reported of them. */
  private chosen?: SessionSpec;
  private announced?: AgentSettings;
  private settling: Promise<unknown> = Promise.resolve();
  private turn?: AbortController;
  /** Until the first prompt, whatever the agent says is a replay. */
  private isLive = false;
  private updateCount = 0;

  private constructor(
    private readonly entry: AgentEntry,
    private readonly process: AgentProcess,
    private readonly options: DriverOptions,
  ) {
    const quirks = entry.quirks ?? {};
    this.pid = process.pid;
    this.spec = options.spec;
    this.timeline = new TimelineWriter(options, quirks, (call) => gatekeeper.review(call));
    this.approvals = new Approvals(this.timeline);
    this.usage = new UsageMeter(options.reporter, quirks, () => this.announced?.model);
    const gatekeeper = new Gatekeeper(options, () => this.spec, this.timeline, this.approvals);
    const orCancelled = (signal: AbortSignal): AbortSignal =>
      this.turn ? AbortSignal.any([signal, this.turn.signal]) : signal;
    const client = acp
      .client({ name: 'covey' })
      .onNotification('session/update', ({ params }) => this.onUpdate(params))
      .onNotification(
        '_auth/status_update',
        (params) => params,
        ({ params }) => {
          this.usage.isSubscription = textAt(params, 'authStatus', 'kind') === 'account';
        },
      )
      .onRequest('session/request_permission', ({ params, signal }) =>
        gatekeeper.answer(params, orCancelled(signal)),
      )
      .onRequest('elicitation/create', ({ params, signal }) =>
        askQuestion(params, this.approvals, orCancelled(signal)),
      );
    this.link = new AgentLink(entry, process, client, options);
    this.exited = this.link.exited.finally(() => this.settle());
  }

  /** Provisions the adapter if need be, starts the agent in a process group of its own, and greets it. */
  static async spawn(options: DriverOptions): Promise<AgentDriver> {
    const entry = await findAgent(options.places, options.spec.agent);
    const driver = new AgentDriver(entry, await launch(entry, options), options);
    driver.capabilities = await driver.link.initialize();
    return driver;
  }

  /** Opens the conversation, once the workspace is ready. On failure the process is ended. */
  async open(): Promise<{ conversationId: string }> {
    const { entry, link, capabilities, options } = this;
    const mcpServers = await admitMcpServers(this.spec, {
      entry,
      capabilities,
      isApproved: async (request) =>
        (await this.approvals.ask(request, options.signal))?.decision === 'allow',
      warn: (text) => this.timeline.notice('warning', text),
    });
    return link.starting(async () => {
      const { agent } = link;
      const conversation = await Conversation.open({
        entry,
        agent,
        capabilities,
        spec: this.spec,
        cwd: options.cwd,
        mcpServers,
        updateCount: () => this.updateCount,
      });
      this.conversation = conversation;
      this.settings = new Settings(entry, agent, conversation.id, conversation.offer);
      await this.applySettings();
      if (conversation.origin === 'rebuilt') conversation.recap = await options.recap();
      this.announced = this.describeSettings();
      this.timeline.emit({
        type: 'agent.ready',
        conversationId: conversation.id,
        conversation: conversation.origin,
        settings: this.announced,
      });
      return { conversationId: conversation.id };
    });
  }

  /** Rules and permissions hold at once. Rejects if the model or the mode can't be had. */
  async update(spec: SessionSpec): Promise<void> {
    this.spec = spec;
    try {
      await this.applySettings();
    } catch (cause) {
      const { code, message } = await this.link.explain(cause, 'agent_failed');
      throw new CoveyError(code, message, { cause });
    }
  }

  /** Records the turn from `turn.started` on, except for `turn.ended`. Never rejects. */
  async prompt(prompt: Prompt): Promise<TurnResult> {
    const turn = (this.turn = new AbortController());
    let response: acp.PromptResponse | undefined;
    let error: TurnFailure | undefined;
    this.timeline.startTurn(prompt.turnId);
    try {
      await this.update(this.spec);
      response = await this.send(prompt, turn.signal);
    } catch (cause) {
      error = await this.link.explain(cause, 'model_failed');
    }
    this.turn = undefined;
    const { result, failure, hadDenial } = this.settle();
    this.usage.onTurnEnd(response);
    if (turn.signal.aborted) return { outcome: 'cancelled', result };
    if (failure !== undefined) error ??= failureOfText(this.entry, failure);
    if (response) error ??= failureOfStop(this.entry, response.stopReason, hadDenial);
    if (error) return { outcome: 'failed', result, error };
    this.conversation?.markTold(this.spec);
    return { outcome: 'completed', result };
  }

  cancel(): void {
    this.turn?.abort();
  }

  /** Does nothing if the approval has been resolved already. */
  answer(approvalId: string, answer: Answer): void {
    this.approvals.resolve(approvalId, answer);
  }

  /** Stops reading the agent's output, so that it blocks. */
  pause(): void {
    this.process.pause();
  }

  resume(): void {
    this.process.resume();
  }

  async close(): Promise<void> {
    await this.link.close();
    await this.exited;
  }

  private async send(prompt: Prompt, cancelled: AbortSignal): Promise<acp.PromptResponse> {
    const { conversation, link } = this;
    if (!conversation) throw new CoveyError('wrong_state', 'The conversation is not open.');
    cancelled.throwIfAborted();
    const sessionId = conversation.id;
    const blocks = conversation.compose(prompt, this.spec);
    let deadline: NodeJS.Timeout | undefined;
    cancelled.addEventListener('abort', () => {
      link.agent.notify('session/cancel', { sessionId }).catch(() => undefined);
      deadline = setTimeout(() => {
        this.timeline.notice(
          'warning',
          `${this.entry.title} did not stop when asked, and was ended.`,
        );
        void link.close();
      }, this.options.cancelDeadlineMs ?? CANCEL_DEADLINE_MS);
    });
    this.isLive = true;
    try {
      return await link.agent.request('session/prompt', { sessionId, prompt: blocks });
    } finally {
      clearTimeout(deadline);
    }
  }

  private settle(): ReturnType<TimelineWriter['settle']> {
    this.approvals.withdrawAll();
    return this.timeline.settle();
  }

  private onUpdate({ sessionId, update }: acp.SessionNotification): void {
    this.updateCount++;
    if (this.conversation && sessionId !== this.conversation.id) return;
    switch (update.sessionUpdate) {
      case 'current_mode_update':
        this.settings?.takeMode(update.currentModeId);
        break;
      case 'config_option_update':
        this.settings?.takeOptions(update.configOptions);
        break;
      case 'usage_update':
        return this.usage.onUpdate(update);
      default:
        if (this.isLive || update.sessionUpdate === 'notice') this.timeline.write(update);
        return;
    }
    // A failure here is met again, and reported, before the next prompt is sent.
    this.applySettings().catch(() => undefined);
  }

  /** One change at a time, each towards the latest spec. */
  private applySettings(): Promise<void> {
    const applied = this.settling.then(() => this.reconcile().finally(() => this.announce()));
    this.settling = applied.catch(() => undefined);
    return applied;
  }

  /** Chooses only what the spec has changed, since an agent may leave a mode such as `plan` itself. */
  private async reconcile(): Promise<void> {
    const { settings, spec, chosen, entry } = this;
    if (!settings) return;
    const left = await settings.enforce(spec);
    if (left && this.announced) {
      this.timeline.notice(
        'warning',
        `Covey took ${entry.title} out of the mode "${left}", in which it acts without asking.`,
      );
    }
    if (spec.model && spec.model !== chosen?.model) await settings.chooseModel(spec.model);
    if (!chosen || spec.mode !== chosen.mode) {
      await settings.chooseMode(spec);
      if (spec.mode && !entry.askingModes && !allowsAll(spec)) {
        this.timeline.notice(
          'warning',
          `Covey does not know what ${entry.title} does without asking in the mode "${spec.mode}". ` +
            'Permissions and rules cover only what it asks about.',
        );
      }
    }
    this.chosen = spec;
  }

  private announce(): void {
    const settings = this.describeSettings();
    if (!this.announced || isDeepStrictEqual(settings, this.announced)) return;
    this.announced = settings;
    this.options.reporter.emit({ type: 'agent.settings', settings });
  }

  private describeSettings(): AgentSettings {
    const images = this.conversation?.takesImages ?? false;
    return { models: [], modes: [], ...this.settings?.describe(), images };
  }
}
