import type { EventOf, Failure, Tokens, Usage } from '@covey/contracts';
import type { SessionRow } from './session-row';

export const NO_USAGE: Usage = {
  tokens: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
  costUsd: null,
  estimated: false,
  context: null,
};

/** Gives a list price to tokens that the agent reported with no cost. */
export async function priced(event: EventOf<'usage'>): Promise<EventOf<'usage'>> {
  const { tokens, model, costUsd } = event;
  if (costUsd !== undefined || !tokens || !model) return event;
  // The price list is large, and a server whose agents all report their cost never needs it.
  const { calcPrice } = await import('@pydantic/genai-prices');
  const usage = {
    input_tokens: tokens.input + tokens.cacheRead + tokens.cacheWrite,
    cache_read_tokens: tokens.cacheRead,
    cache_write_tokens: tokens.cacheWrite,
    output_tokens: tokens.output,
  };
  try {
    const price = calcPrice(usage, model);
    return price ? { ...event, costUsd: price.total_price, estimated: true } : event;
  } catch {
    // Counts that make no sense have no price, and must not keep the batch from being stored.
    return event;
  }
}

export function addUsage(
  total: Usage,
  { tokens, costUsd, estimated, context }: EventOf<'usage'>,
): Usage {
  const sum = (kind: keyof Tokens): number => total.tokens[kind] + (tokens?.[kind] ?? 0);
  return {
    tokens: {
      input: sum('input'),
      output: sum('output'),
      cacheRead: sum('cacheRead'),
      cacheWrite: sum('cacheWrite'),
    },
    costUsd: costUsd === undefined ? total.costUsd : (total.costUsd ?? 0) + costUsd,
    estimated: total.estimated || (estimated && costUsd !== undefined),
    context: context ?? total.context,
  };
}

/** Why the session may take no more turns, if it has reached its limit. */
export function costFailure({ usage, config }: SessionRow): Failure | undefined {
  const { maxCostUsd } = config;
  if (maxCostUsd === undefined || (usage.costUsd ?? 0) < maxCostUsd) return undefined;
  return {
    code: 'cost_limit',
    message: `The session has cost $${usage.costUsd?.toFixed(2)}, and its limit is $${maxCostUsd}. Start another with a higher limit.`,
  };
}
