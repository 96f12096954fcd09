import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { McpServer, NewSessionRequest } from '@agentclientprotocol/sdk/unstable';
import { RpcError } from './rpc';
import { findScript, type Script, type Step } from './script';

const folder =
  process.env.COVEY_SCRIPTED_STATE ?? join(process.env.HOME ?? tmpdir(), '.covey-scripted');

interface Saved {
  prompts: string[];
  script?: Script;
  played: number;
  costUsd?: number;
}

type Opening = Pick<NewSessionRequest, 'cwd' | 'systemPrompt'> & { mcpServers?: McpServer[] };

/** What the scripted agent knows. It is on disk, so that a new process can resume it. */
export class Conversation {
  readonly id: string;
  readonly cwd: string;
  readonly instructions: string;
  readonly mcpServers: McpServer[];
  readonly settings = { model: 'scripted-small', mode: 'default' };

  private readonly saved: Saved;

  constructor(opening: Opening, resumedId?: string) {
    this.id = resumedId ?? randomUUID();
    this.cwd = opening.cwd;
    this.mcpServers = opening.mcpServers ?? [];
    this.instructions = (opening.systemPrompt?.content ?? [])
      .map((block) => (block.type === 'text' ? block.text : ''))
      .join('');
    const saved = resumedId ? load(resumedId) : { prompts: [], played: 0 };
    if (!saved) throw new RpcError(-32002, `There is no conversation ${resumedId}.`);
    this.saved = saved;
  }

  get prompts(): string[] {
    return this.saved.prompts;
  }

  /** Records the prompt, and returns the steps that answer it: none if there is no script. */
  take(prompt: string): Step[] | undefined {
    const { saved } = this;
    const found = findScript(prompt);
    if (found && found.id !== saved.script?.id) {
      saved.script = found;
      saved.played = load(`forgotten-${found.id}`)?.played ?? 0;
    }
    saved.prompts.push(prompt);
    const steps = saved.script?.turns[saved.played++];
    save(this.id, saved);
    return steps ?? (saved.script && [{ say: 'The script has no more turns.' }]);
  }

  /** Returns the conversation's total. */
  spend(usd: number): number {
    this.saved.costUsd = (this.saved.costUsd ?? 0) + usd;
    if (existsSync(join(folder, this.id))) save(this.id, this.saved);
    return this.saved.costUsd;
  }

  /** Keeps only the place in the script, which goes on when a recap brings the script back. */
  forget(): void {
    save(`forgotten-${this.saved.script?.id}`, { prompts: [], played: this.saved.played });
    rmSync(join(folder, this.id));
  }
}

function load(name: string): Saved | undefined {
  const path = join(folder, name);
  return existsSync(path) ? (JSON.parse(readFileSync(path, 'utf8')) as Saved) : undefined;
}

function save(name: string, saved: Saved): void {
  const path = join(folder, name);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.new`, JSON.stringify(saved));
  renameSync(`${path}.new`, path);
}
