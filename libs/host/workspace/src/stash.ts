// All worktrees of a repository share one stash. After a `git stash` that had nothing to save, an
// agent's `git stash pop` takes the user's entry.
import { join } from 'node:path';
import { readIfPresent } from '@covey/host/machine';
import type { Git } from './git';
import type { StashEntry, WorktreeRecord } from './record';
import { transplant } from './transplant';
import { emptyTree } from './trees';

/** Oldest first. Read from the log, since another git process would delay every job's start. */
export function readStash({ checkout }: WorktreeRecord): StashEntry[] {
  const log = readIfPresent(join(checkout.commonDir, 'logs/refs/stash')) ?? '';
  return [...log.matchAll(/^\w+ (\w+) [^\t\n]*\t(.*)/gm)].map(([, id = '', message = '']) => ({
    id,
    message,
  }));
}

/** Puts back the entries that left the stash in this round and went into `tree`, and returns them. */
export async function restoreStash(
  git: Git,
  record: WorktreeRecord,
  tree: string,
): Promise<StashEntry[]> {
  const present = new Set(readStash(record).map(({ id }) => id));
  const restored: StashEntry[] = [];
  for (const entry of record.stash ?? []) {
    const { id, message } = entry;
    if (present.has(id) || !(await git.resolve(`${id}^{commit}`))) continue;
    if (!(await holds(git, tree, id)) || (await holds(git, record.settled.tree, id))) continue;
    await git.run(['stash', 'store', `--message=${message}`, id]);
    restored.push(entry);
  }
  return restored;
}

async function holds(git: Git, tree: string, entry: string): Promise<boolean> {
  const untracked = await git.resolve(`${entry}^3`);
  const parts = [{ from: `${entry}^`, to: entry }];
  if (untracked) parts.push({ from: await emptyTree(git), to: untracked });
  const applied = await Promise.all(parts.map((part) => transplant(git, { ...part, onto: tree })));
  return applied.every(({ whole }) => whole === tree);
}
