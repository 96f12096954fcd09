import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import type { ChangedFile, Changes } from '@covey/contracts';
import type { Outputs } from '@covey/host/machine';
import type { Git } from './git';
import { entryAt, withScratch } from './paths';
import { changesBetween, pathOf, type TreeChange } from './trees';

const LISTED_FILES = 1000;

/** What sets two trees apart, for review. */
export async function describeChanges(
  git: Git,
  { from, to }: { from: string; to: string },
  outputs: Outputs,
): Promise<Omit<Changes, 'commit' | 'entangled'>> {
  const compare = ['diff-tree', '-r', '-M', '--ignore-submodules=none'];
  const writer = outputs.open('head');
  const [changes, numbers] = await Promise.all([
    changesBetween(git, from, to, { renames: true }),
    git.run([...compare, '--numstat', from, to]),
    // A diff can be larger than memory.
    withScratch(async (folder) => {
      const patch = join(folder, 'patch');
      await git.run([...compare, '--patch', `--output=${patch}`, from, to]);
      for await (const chunk of createReadStream(patch)) writer.write(chunk as Buffer);
    }),
  ]);
  const counts = numbers.split('\n');
  const files = changes.map((change, index) => describeFile(change, counts[index] ?? ''));
  return {
    fileCount: files.length,
    added: files.reduce((sum, file) => sum + file.added, 0),
    removed: files.reduce((sum, file) => sum + file.removed, 0),
    files: files.slice(0, LISTED_FILES),
    diff: writer.end(),
  };
}

/** The files whose uncommitted changes are gone from `result`, as after a `git reset --hard`. */
export async function undoneFiles(
  git: Git,
  { base, user, result }: { base: string; user: string; result: string },
): Promise<string[]> {
  if (user === base) return [];
  const [before, after, agents] = await Promise.all([
    changesBetween(git, base, user),
    changesBetween(git, base, result),
    changesBetween(git, user, result, { renames: true }),
  ]);
  const remaining = new Set(after.map(({ key }) => key));
  for (const { key, oldKey } of agents) {
    if (key !== oldKey && remaining.has(key)) remaining.add(oldKey);
  }
  return before.filter(({ key }) => !remaining.has(key)).map(({ key }) => pathOf(key));
}

/** The keys of the files that are gone from `to` because they are ignored now, and not deleted. */
export async function untrackedFiles(
  git: Git,
  { from, to }: { from: string; to: string },
): Promise<string[]> {
  const present = (await changesBetween(git, from, to)).filter(
    ({ key, after }) => !after && entryAt(join(git.dir, pathOf(key)))?.isFile(),
  );
  if (present.length === 0) return [];
  const input = Buffer.from(present.map(({ key }) => `./${key}\0`).join(''), 'latin1');
  const { stdout } = await git.attempt(['check-ignore', '--no-index', '-z', '--stdin'], input);
  return stdout
    .toString('latin1')
    .split('\0')
    .slice(0, -1)
    .map((path) => path.slice('./'.length));
}

function describeFile({ key, oldKey, before, after }: TreeChange, counts: string): ChangedFile {
  const [added, removed] = counts.split('\t');
  const file = {
    path: pathOf(key),
    added: Number(added) || 0,
    removed: Number(removed) || 0,
    binary: added === '-',
  };
  if (key !== oldKey) return { ...file, status: 'renamed', from: pathOf(oldKey) };
  if (!before) return { ...file, status: 'added' };
  return { ...file, status: after ? 'modified' : 'deleted' };
}
