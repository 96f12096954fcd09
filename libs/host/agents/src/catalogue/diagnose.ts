import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { readIfPresent } from '@covey/host/machine';
import type { AgentDefinition, AgentEntry, Places } from './agent-entry';
import { definitions, installCommand, locate } from './catalogue';

export interface Diagnosis {
  name: string;
  title: string;
  installed: boolean;
  /** Null when only starting a session would tell. */
  signedIn: boolean | null;
  detail: string;
  /** A command. */
  fix?: string;
}

export function diagnoseAgents(places: Places): Promise<Diagnosis[]> {
  return Promise.all(definitions(places).map((agent) => diagnose(agent, places)));
}

async function diagnose(agent: AgentDefinition, places: Places): Promise<Diagnosis> {
  const { name, title } = agent;
  const entry = await locate(agent, places);
  if (!entry) {
    const fix = installCommand(agent);
    return { name, title, installed: false, signedIn: null, detail: 'not installed', fix };
  }
  const [version, signedIn] = await Promise.all([
    versionOf(entry, places.env),
    isSignedIn(entry, places.env),
  ]);
  const found = { name, title, installed: true, signedIn };
  const outdated = describeOutdated(entry, version);
  if (outdated) return { ...found, detail: outdated, fix: entry.oldest?.update };
  const detail = version ?? entry.binary;
  if (signedIn !== false) return { ...found, detail: signedIn ? `${detail}, signed in` : detail };
  return { ...found, detail: `${detail}, not signed in`, fix: entry.signIn?.fix };
}

/** Asks only an agent whose versions Covey knows: `--version` may mean anything to another. */
export async function versionOf(
  entry: AgentEntry,
  env: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  if (!entry.oldest) return undefined;
  return /\d+\.\d+\.\d+/.exec((await ask(entry, ['--version'], env)).stdout)?.[0];
}

export function describeOutdated({ oldest }: AgentEntry, version?: string): string | undefined {
  if (!oldest || !version) return undefined;
  if (version.localeCompare(oldest.version, 'en', { numeric: true }) >= 0) return undefined;
  return `${version} is older than ${oldest.version}, the oldest that Covey is known to work with`;
}

async function isSignedIn(entry: AgentEntry, env: NodeJS.ProcessEnv): Promise<boolean | null> {
  const { variables = [], file, check } = entry.signIn ?? {};
  if (variables.some((name) => env[name])) return true;
  if (file?.has.test(readIfPresent(join(env.HOME ?? homedir(), file.path)) ?? '')) return true;
  if (!check) return null;
  const { exitCode } = await ask(entry, check, env);
  return exitCode === null ? null : exitCode === 0;
}

function ask(
  { binary }: AgentEntry,
  args: string[],
  env: NodeJS.ProcessEnv,
): Promise<{ exitCode: number | null; stdout: string }> {
  return new Promise((resolve) => {
    const options = { env, timeout: 20_000, killSignal: 'SIGKILL' } as const;
    const child = execFile(binary, args, options, (_error, stdout) =>
      resolve({ exitCode: child.exitCode, stdout }),
    );
    child.stdin?.end();
  });
}
