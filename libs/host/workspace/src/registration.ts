import { existsSync, readFileSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Git } from './git';
import { withScratch } from './paths';

/** Git fails when it reads the entry of a worktree that another process is still adding. */
const HALF_WRITTEN = /failed to read .*commondir|Invalid path .*worktrees/;
const TRIES = 8;

/**
 * Makes `root` a worktree on a branch, and returns its git folder. No file is checked
 * out, and those that are there stay. Git wants an empty folder, so it is given another one.
 */
export function register(
  git: Git,
  root: string,
  { head, jobId }: { head: string; jobId: string },
): Promise<string> {
  return withScratch(async (folder) => {
    // The git folder takes this name, by which the push guard knows it.
    const empty = join(folder, jobId);
    const args = ['worktree', 'add', '--quiet', '--no-checkout', '--force', empty, head];
    for (let tried = 1; ; tried++) {
      const outcome = await git.attempt(args);
      if (outcome.ok) break;
      if (tried === TRIES || !HALF_WRITTEN.test(outcome.stderr)) throw git.failure(args, outcome);
      await setTimeout(tried * 10);
    }
    const gitDir = resolve(empty, linkedGitDir(empty) ?? '');
    await link(root, gitDir);
    return gitDir;
  });
}

/** Points a worktree and its git folder at each other. */
export async function link(root: string, gitDir: string): Promise<void> {
  await mkdir(root, { recursive: true, mode: 0o700 });
  await rm(join(root, '.git'), { recursive: true, force: true });
  await writeFile(join(root, '.git'), `gitdir: ${gitDir}\n`);
  await writeFile(join(gitDir, 'gitdir'), `${join(root, '.git')}\n`);
}

export function linkedGitDir(root: string): string | undefined {
  try {
    return /^gitdir: (.*)/.exec(readFileSync(join(root, '.git'), 'utf8'))?.[1];
  } catch {
    return undefined;
  }
}

export function isRegistered(gitDir: string | undefined): gitDir is string {
  return gitDir !== undefined && existsSync(join(gitDir, 'HEAD'));
}
