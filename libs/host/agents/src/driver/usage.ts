import type {
  ContentChunk,
  PromptResponse,
  Usage,
  QuotaStatusUpdateNotification,
  UsageUpdate,
} from '@agentclientprotocol/sdk/unstable';
import type { EventOf, Tokens } from '@covey/contracts';
import type { Reporter } from '@covey/host/machine';
import type { Quirks } from '../catalogue/agent-entry';
import { clip } from './bounds';
import type { CostTotal } from './cost-total';
import { textAt, valueAt } from './loose';

type UsageEvent = EventOf<'usage'>;

const NO_TOKENS: Tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** Turns an agent's totals into what was used since the last `usage` event. */
export class UsageMeter {
  isSubscription = false;

  costTotal?: CostTotal;
  /** Whether the agent's own cost covers this turn's tokens. */
  private isCosted = false;
  private exhaustedUntil = 0;
  private tokens = NO_TOKENS;
  private context?: UsageEvent['context'];

  constructor(
    private readonly reporter: Reporter,
    private readonly quirks: Quirks,
    private readonly chosenModel: () => string | undefined,
  ) {}

  /** When the last of the account's used-up allowances comes back. */
  get resetsAt(): string | undefined {
    return this.exhaustedUntil > Date.now()
      ? new Date(this.exhaustedUntil).toISOString()
      : undefined;
  }

  onQuota({ pools }: QuotaStatusUpdateNotification): void {
    const times = pools
      .flatMap(({ meters }) => meters)
      .flatMap(({ status, resetsAt }) =>
        status === 'exceeded' && resetsAt ? Date.parse(resetsAt) : [],
      );
    // A call that succeeds meanwhile, for a title say, empties the meters before the turn has failed.
    if (times.length > 0) this.exhaustedUntil = Math.max(...times);
  }

  /** Cost is recorded at once, so that a limit can stop a turn half way. */
  onUpdate({ used, size, cost }: UsageUpdate): void {
    this.context = { used: count(used), size: count(size) };
    if (cost?.currency !== 'USD' || !(cost.amount > 0) || !this.costTotal) return;
    const costUsd = this.costTotal.advanceTo(cost.amount);
    // A total falls when the conversation is cleared, or was not saved. Then it says nothing.
    if (costUsd <= 0) return;
    this.isCosted = true;
    this.emit({ costUsd });
  }

  onChunk({ _meta }: ContentChunk): void {
    const usage = this.quirks.tokensInChunks && valueAt(_meta, 'usage');
    if (usage) this.emitTokens(usage as Usage, this.chosenModel());
  }

  onTurnEnd(response?: PromptResponse): void {
    if (response?.usage)
      this.emitTokens(response.usage, busiestModel(response) ?? this.chosenModel());
    else if (this.context) this.emit({});
    this.isCosted = false;
  }

  private emitTokens(usage: Usage, model?: string): void {
    this.emit({
      tokens: this.tokensOf(usage),
      ...(model && { model: clip(model, 200) }),
      // The server prices tokens that have no cost.
      ...(this.isCosted && { costUsd: 0 }),
    });
  }

  private tokensOf(usage: Usage): Tokens {
    const { inputIncludesCache, outputExcludesThoughts, cumulativeTokens } = this.quirks;
    const cacheRead = count(usage.cachedReadTokens);
    const cacheWrite = count(usage.cachedWriteTokens);
    const given: Tokens = {
      input: count(usage.inputTokens - (inputIncludesCache ? cacheRead + cacheWrite : 0)),
      output: count(usage.outputTokens) + (outputExcludesThoughts ? count(usage.thoughtTokens) : 0),
      cacheRead,
      cacheWrite,
    };
    if (!cumulativeTokens) return given;
    const before = this.tokens;
    this.tokens = given;
    const since = (key: keyof Tokens): number => count(given[key] - before[key]);
    return {
      input: since('input'),
      output: since('output'),
      cacheRead: since('cacheRead'),
      cacheWrite: since('cacheWrite'),
    };
  }

  private emit(usage: Partial<UsageEvent>): void {
    this.reporter.emit({
      type: 'usage',
      estimated: this.isSubscription,
      ...(this.context && { context: this.context }),
      ...usage,
    });
    this.context = undefined;
  }
}

/** The chosen model may be an alias such as `auto`, which has no price. */
function busiestModel({ _meta }: PromptResponse): string | undefined {
  const outputOf = (use: unknown): number =>
    Number(
      valueAt(use, 'token_count', 'outputTokens') ?? valueAt(use, 'token_count', 'output_tokens'),
    );
  const uses = valueAt(_meta, 'quota', 'model_usage');
  if (!Array.isArray(uses)) return undefined;
  return textAt(uses.toSorted((a, b) => outputOf(b) - outputOf(a))[0], 'model');
}

function count(value?: number | null): number {
  return Math.min(Math.max(0, Math.round(value ?? 0) || 0), Number.MAX_SAFE_INTEGER);
}
