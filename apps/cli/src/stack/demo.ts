import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { Client } from '@covey/client';
import { CoveyError, toFailure } from '@covey/contracts';
import { writePrivateFile } from '@covey/host/machine';
import { SAMPLE_FILES } from './sample-files';
import { stackPath } from './state';

export const DEMO_PROMPT = 'Fix the failing test';

/** Marked, so that it stays the demo's even when COVEY_HOME points straight at it. */
export function isDemoHome(home: string): boolean {
  return existsSync(stackPath(home, 'demo'));
}

export function demoHome(home: string): string {
  return isDemoHome(home) ? home : join(home, 'demo');
}

export function createDemoHome(home: string): string {
  const demo = demoHome(home);
  writePrivateFile(stackPath(demo, 'demo'), '');
  return demo;
}

export function sampleRepository(home: string): string {
  return join(home, 'sample-shop');
}

export async function createSampleRepository(home: string): Promise<void> {
  const repository = sampleRepository(home);
  if (existsSync(repository)) return;
  const draft = `${repository}.new`;
  await rm(draft, { recursive: true, force: true });
  for (const [name, text] of Object.entries(SAMPLE_FILES)) {
    await mkdir(dirname(join(draft, name)), { recursive: true });
    await writeFile(join(draft, name), text);
  }

  // The user's hooks and signing key have no part in this commit.
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args: string[]): Promise<unknown> =>
    promisify(execFile)('git', args, { cwd: draft, env });
  try {
    await git('init', '--initial-branch=main');
    await git('config', 'user.name', 'Covey demo');
    await git('config', 'user.email', 'demo@covey.invalid');
    await git('add', '.');
    await git('commit', '--message', 'Add a shopping cart');
  } catch (error) {
    const reason = toFailure(error).message;
    throw new CoveyError('workspace_failed', `The demo needs git, which failed: ${reason}`);
  }
  await rename(draft, repository);
}

/** So that a newcomer has something to look at. */
export async function submitFirstJob(home: string, client: Client): Promise<void> {
  if ((await client.listJobs({ limit: 1 })).items.length > 0) return;
  await client.submitJob({ agent: 'scripted', dir: sampleRepository(home), prompt: DEMO_PROMPT });
}
