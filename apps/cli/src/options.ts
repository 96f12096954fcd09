import { InvalidArgumentError, Option, type Command } from 'commander';
import type { Limits, PermissionMode } from '@covey/contracts';

const PERMISSION_MODES = ['ask', 'edits', 'auto'] satisfies PermissionMode[];
const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

export const TEAM_OPTION = ['--team <team>', 'the team, if you are in several'] as const;
export const LIMIT_OPTION = ['--limit <n>', 'the most to list', positiveInteger, 100] as const;

/** For an option that may be given several times. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

export function positiveInteger(text: string): number {
  if (wholeNumber(text) === 0) throw new InvalidArgumentError('Give 1 or more.');
  return Number(text);
}

export function dollars(text: string): number {
  const amount = /^(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : 0;
  if (amount === 0) throw new InvalidArgumentError('Give US dollars above 0, such as 2.50.');
  return amount;
}

/** `90s`, `30m`, `1h30m` or `2d`, as seconds. A bare number is seconds, as for `timeout(1)`. */
export function seconds(text: string): number {
  const spelled = /^[\d.]+$/.test(text) ? `${text}s` : text;
  const parts = /^(\d+(\.\d+)?[smhd])+$/.test(spelled) ? spelled.match(/[\d.]+\D/g) : null;
  const total = (parts ?? []).reduce(
    (sum, part) => sum + parseFloat(part) * (SECONDS[part.slice(-1)] ?? 0),
    0,
  );
  if (total < 1) throw new InvalidArgumentError('Give a time such as 90s, 30m or 1h30m.');
  return Math.round(total);
}

export interface AgentOptions {
  model?: string;
  mode?: string;
  permissions?: PermissionMode;
}

export function addAgentOptions(command: Command): Command {
  return command
    .addOption(
      new Option(
        '--permissions <mode>',
        'ask about everything, allow edits in the workspace, or allow all',
      ).choices(PERMISSION_MODES),
    )
    .option('--model <model>', 'one of the agent’s models')
    .option('--mode <mode>', 'one of the agent’s own modes, such as plan');
}

export interface LimitOptions {
  timeout?: number;
  retries?: number;
  fixRounds?: number;
  maxCost?: number;
}

export function addLimitOptions(command: Command): Command {
  return command
    .option('--timeout <time>', 'the longest that an attempt may take, such as 30m', seconds)
    .option('--retries <n>', 'further attempts after one that failed', wholeNumber)
    .option('--fix-rounds <n>', 'how often a failed check goes back to the agent', wholeNumber)
    .option('--max-cost <usd>', 'stop once this much is spent', dollars);
}

export function limitsFrom({ timeout, retries, fixRounds, maxCost }: LimitOptions): Limits {
  return given({ timeoutSeconds: timeout, retries, fixRounds, maxCostUsd: maxCost });
}

/** Without its undefined fields, so that spreading it overrides only what was given. */
export function given<Fields extends object>(fields: Fields): Partial<Fields> {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined);
  return Object.fromEntries(entries) as Partial<Fields>;
}
