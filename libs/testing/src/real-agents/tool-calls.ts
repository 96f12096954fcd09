import type { ModelStep } from '../scripted-model/scripted-model';

/** What the scripted model must answer to have one agent do a thing. */
export interface RealAgent {
  name: 'claude' | 'codex' | 'gemini';
  /** Creates or replaces a file of whole lines. The path may be relative. */
  write(path: string, content: string): ModelStep[];
  /** Runs a shell command, for which the agent asks. */
  run(command: string): ModelStep;
  callMcp(server: string, tool: string, input: Record<string, unknown>): ModelStep;
  /** Its provider's answer when the account's allowance is used up. */
  usageLimit(resetsAt: Date): ModelStep;
}

const seconds = (time: Date): number => Math.floor(time.getTime() / 1000);

const claude: RealAgent = {
  name: 'claude',
  // It refuses to replace a file that it has not read.
  write: (file_path, content) => [
    { call: 'Read', input: { file_path } },
    { call: 'Write', input: { file_path, content } },
  ],
  run: (command) => ({ call: 'Bash', input: { command } }),
  callMcp: (server, tool, input) => ({ call: `mcp__${server}__${tool}`, input }),
  usageLimit: (resetsAt) => ({
    status: 429,
    error: { type: 'rate_limit_error', message: 'The allowance is used up.' },
    headers: {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      'anthropic-ratelimit-unified-reset': String(seconds(resetsAt)),
    },
  }),
};

const codex: RealAgent = {
  name: 'codex',
  write(path, content) {
    const lines = content.replace(/\n$/, '').replace(/^/gm, '+');
    const patch = `*** Begin Patch\n*** Add File: ${path}\n${lines}\n*** End Patch`;
    return [{ call: 'exec_command', input: { cmd: `apply_patch <<'PATCH'\n${patch}\nPATCH` } }];
  },
  run: (cmd) => ({
    call: 'exec_command',
    input: {
      cmd,
      login: false,
      yield_time_ms: 30_000,
      sandbox_permissions: 'require_escalated',
      justification: 'It needs to write.',
    },
  }),
  callMcp: (server, tool, input) => ({ call: `mcp__${server}.${tool}`, input }),
  usageLimit: (resetsAt) => ({
    status: 429,
    error: { type: 'usage_limit_reached', plan_type: 'plus', resets_at: seconds(resetsAt) },
    headers: {
      'x-codex-primary-used-percent': '100',
      'x-codex-primary-window-minutes': '300',
      'x-codex-primary-reset-at': String(seconds(resetsAt)),
    },
  }),
};

const gemini: RealAgent = {
  name: 'gemini',
  write: (file_path, content) => [{ call: 'write_file', input: { file_path, content } }],
  run: (command) => ({ call: 'run_shell_command', input: { command } }),
  callMcp: (server, tool, input) => ({ call: `mcp_${server}_${tool}`, input }),
  usageLimit: () => ({
    status: 429,
    error: {
      code: 429,
      status: 'RESOURCE_EXHAUSTED',
      message: 'The allowance is used up.',
      details: [
        {
          '@type': 'type.googleapis.com/google.rpc.QuotaFailure',
          violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel' }],
        },
      ],
    },
  }),
};

export const REAL_AGENTS = { claude, codex, gemini };

/** An error that every provider's client understands. */
export function httpError(status: number, message: string): ModelStep {
  const type = status === 401 ? 'authentication_error' : 'invalid_request_error';
  return { status, error: { type, message } };
}
