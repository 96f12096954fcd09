import type { PromptResponse, UsageUpdate } from '@agentclientprotocol/sdk/unstable';
import type { EventOf, Tokens } from '@covey/contracts';
import type { Reporter } from '@covey/host/machine';
import type { Quirks } from '../catalogue/agent-entry';
import { clip } from './bounds';
import { textAt } from './loose';

type UsageEvent = EventOf<'usage'>;

const NO_TOKENS: Tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** Turns an agent's totals into what was used since the last `usage` event. */
export class UsageMeter {
  isSubscription = false;
  /** The agent's total, once it has given one. */
  private costUsd?: number;
  private tokens = NO_TOKENS;
  private context?: UsageEvent['context'];

  constructor(
    private readonly reporter: Reporter,
    private readonly quirks: Quirks,
    private readonly chosenModel: () => string | undefined,
  ) {}

  /** Cost is recorded at once, so that a limit can stop a turn half way. */
  onUpdate({ used, size, cost }: UsageUpdate): void {
    this.context = { used: count(used), size: count(size) };
    if (cost?.currency !== 'USD' || !(cost.amount > 0)) return;
    // A total that falls has been started again, as when the conversation is cleared.
    const before = cost.amount < (this.costUsd ?? 0) ? 0 : (this.costUsd ?? 0);
    this.costUsd = cost.amount;
    if (cost.amount > before) this.emit({ costUsd: Number((cost.amount - before).toFixed(9)) });
  }

  onTurnEnd(response?: PromptResponse): void {
    if (!response?.usage) return this.context && this.emit({});
    const model = textAt(response._meta, 'quota', 'model_usage', '0', 'model');
    this.emit({
      tokens: this.tokensOf(response.usage),
      ...(model && { model: clip(model, 200) }),
      // The server prices tokens that have no cost, and these have been paid for.
      ...(this.costUsd !== undefined && { costUsd: 0 }),
    });
  }

  private tokensOf(usage: NonNullable<PromptResponse['usage']>): Tokens {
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
    const model = this.chosenModel();
    this.reporter.emit({
      type: 'usage',
      estimated: this.isSubscription,
      ...(model && { model }),
      ...(this.context && { context: this.context }),
      ...usage,
    });
    this.context = undefined;
  }
}

function count(value?: number | null): number {
  return Math.min(Math.max(0, Math.round(value ?? 0) || 0), Number.MAX_SAFE_INTEGER);
}
