import { readFileSync, statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type {
  PermissionOption,
  RequestPermissionRequest,
  RequestPermissionResponse,
} from '@agentclientprotocol/sdk/unstable';
import { type Answer, LIMITS } from '@covey/contracts';
import type { Quirks } from '../catalogue/agent-entry';
import { decide, isDeniedByRule, type Policy, suggestRule } from '../permissions/decide';
import { type Territory, zonesOf } from '../permissions/zones';
import type { Approvals } from './approvals';
import { clip, fitting } from './bounds';
import type { TimelineWriter } from './timeline-writer';
import type { ToolCall } from './tool-call';

/** Answers an agent's permission requests: by the policy where it can, or else through a person. */
export class Gatekeeper {
  constructor(
    private readonly territory: Territory,
    private readonly quirks: Quirks,
    private readonly policy: () => Policy,
    private readonly timeline: TimelineWriter,
    private readonly approvals: Approvals,
  ) {}

  async answer(
    request: RequestPermissionRequest,
    signal: AbortSignal,
  ): Promise<RequestPermissionResponse> {
    const call = this.timeline.track(request.toolCall);
    call.wasAsked = true;
    const options = withoutStandingGrants(request.options);
    const answer = signal.aborted ? undefined : await this.judge(call, options, signal);
    call.wasDenied = answer?.decision === 'deny';
    if (answer?.decision === 'allow' && call.kind === 'edit' && this.quirks.needsFolders)
      await this.createFolders(call.paths);
    const option = answer && chooseOption(options, answer);
    return {
      outcome: option
        ? { outcome: 'selected', optionId: option.optionId }
        : { outcome: 'cancelled' },
    };
  }

  /** A rule can't stop what the agent never asks about, but that must not pass unnoticed. */
  review(call: ToolCall): void {
    const { kind, name, command, wasAsked } = call;
    if (wasAsked || !isDeniedByRule({ kind, name, command, zones: [] }, this.policy().rules))
      return;
    this.timeline.notice(
      'warning',
      `The agent did this without asking, so a deny rule could not stop it: ${call.summary().title}`,
    );
  }

  /** Only inside the workspace. Where that fails, so does the edit, and the agent says why. */
  private async createFolders(paths: string[]): Promise<void> {
    const zones = zonesOf(paths, this.territory);
    await Promise.allSettled(
      paths
        .filter((_, index) => zones[index] === 'workspace' || zones[index] === 'settings')
        .map((path) => mkdir(dirname(resolve(this.territory.cwd, path)), { recursive: true })),
    );
  }

  private async judge(
    call: ToolCall,
    options: PermissionOption[],
    signal: AbortSignal,
  ): Promise<Answer | undefined> {
    const { kind, command, paths } = call;
    const action = { kind, name: call.name, command, zones: zonesOf(paths, this.territory) };
    const verdict = decide(action, this.policy());
    // The text goes on the timeline, so nothing is read but the workspace's ordinary files.
    const readable = new Set(paths.filter((_, index) => action.zones[index] === 'workspace'));
    call.showReplaced((path) =>
      readable.has(path) ? readSmallFile(resolve(this.territory.cwd, path)) : undefined,
    );
    const { name, ...summary } = call.summary();
    if (verdict.decision !== 'ask') {
      const { toolCallId, title } = summary;
      this.timeline.emit({ type: 'permission.decided', toolCallId, title, ...verdict });
      return { decision: verdict.decision };
    }
    const rule = suggestRule(action);
    return this.approvals.ask(
      {
        kind: 'permission',
        ...summary,
        toolKind: kind,
        ...(name && { toolName: name }),
        options: fitting(
          options.map((one) => ({ id: one.optionId, label: clip(one.name), kind: one.kind })),
        ),
        ...(rule && { rule }),
      },
      signal,
    );
  }
}

/**
 * After "always" an agent stops asking, which no later deny rule could undo, and some write it to
 * the user's settings. Covey remembers an answer as a rule of its own instead.
 */
function withoutStandingGrants(options: PermissionOption[]): PermissionOption[] {
  const has = (kind: string): boolean => options.some((option) => option.kind === kind);
  return options.filter(
    ({ kind }) => !kind.endsWith('_always') || !has(kind.replace('always', 'once')),
  );
}

/** The decision counts: an option that contradicts it is ignored. */
function chooseOption(
  options: PermissionOption[],
  { decision, optionId }: Answer,
): PermissionOption | undefined {
  const fit = options.filter(({ kind }) => kind.startsWith('allow') === (decision === 'allow'));
  return fit.find((option) => option.optionId === optionId) ?? fit[0];
}

function readSmallFile(path: string): string | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= LIMITS.outputBytes
      ? readFileSync(path, 'utf8')
      : undefined;
  } catch {
    return undefined;
  }
}
