import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Git } from './git';
import { withScratch } from './paths';

export interface Entry {
  mode: string;
  id: string;
}

export interface TreeChange {
  /** The path, one character to a byte, so that a name which isn't UTF-8 survives. */
  key: string;
  /** The same as `key`, unless the file was renamed. */
  oldKey: string;
  before?: Entry;
  after?: Entry;
}

/** A path's new entry. With no entry the path is removed. */
export interface Edit {
  key: string;
  entry?: Entry;
}

export function pathOf(key: string): string {
  return Buffer.from(key, 'latin1').toString();
}

export async function changesBetween(
  git: Git,
  from: string,
  to: string,
  { renames = false }: { renames?: boolean } = {},
): Promise<TreeChange[]> {
  if (from === to) return [];
  const args = ['diff-tree', '-r', '-z', '--ignore-submodules=none', ...(renames ? ['-M'] : [])];
  const fields = (await git.bytes([...args, from, to])).toString('latin1').split('\0');
  const entry = (mode = '', id = '') => (mode === '000000' ? undefined : { mode, id });
  const changes: TreeChange[] = [];
  for (let at = 0; fields[at];) {
    const [oldMode, newMode, oldId, newId, status] = (fields[at++] ?? '').slice(1).split(' ');
    const oldKey = fields[at++] ?? '';
    const key = status?.startsWith('R') ? (fields[at++] ?? '') : oldKey;
    changes.push({ key, oldKey, before: entry(oldMode, oldId), after: entry(newMode, newId) });
  }
  return changes;
}

/** Edits the index that `git` uses. `anyId` is any object's id, for the length of ids. */
export async function editIndex(git: Git, edits: Edit[], anyId: string): Promise<void> {
  const absent = { mode: '0', id: '0'.repeat(anyId.length) };
  const lines = edits
    .toSorted((a, b) => Number(!!a.entry) - Number(!!b.entry))
    .map(({ key, entry = absent }) => `${entry.mode} ${entry.id}\t${key}\0`);
  await git.run(['update-index', '-z', '--index-info'], Buffer.from(lines.join(''), 'latin1'));
}

export async function editTree(git: Git, tree: string, edits: Edit[]): Promise<string> {
  if (edits.length === 0) return tree;
  return withScratch(async (folder) => {
    const scratch = git.with({ GIT_INDEX_FILE: join(folder, 'index') });
    await scratch.run(['read-tree', tree]);
    await editIndex(scratch, edits, tree);
    return scratch.run(['write-tree']);
  });
}

export function emptyTree(git: Git): Promise<string> {
  return git.run(['mktree'], '');
}

export type Merge = { tree: string } | { conflicts: string[] };

/**
 * Git's own three-way merge, of trees. `merge-tree` can't be given a base before git 2.40, so
 * this merges in an empty folder, where git writes only the files that change.
 */
export async function mergeTrees(
  git: Git,
  { base, ours, theirs }: { base: string; ours: string; theirs: string },
): Promise<Merge> {
  if (base === ours || ours === theirs) return { tree: theirs };
  if (base === theirs) return { tree: ours };
  return withScratch(async (folder) => {
    const files = join(folder, 'files');
    await mkdir(files);
    const env = {
      GIT_DIR: await git.run(['rev-parse', '--absolute-git-dir']),
      GIT_WORK_TREE: files,
      GIT_INDEX_FILE: join(folder, 'index'),
    };
    const scratch = git.with(env, files);
    await scratch.run(['read-tree', ours]);
    const args = ['merge-recursive', base, '--', ours, theirs];
    const outcome = await scratch.attempt(['-c', 'core.sparseCheckout=false', ...args]);
    if (outcome.ok) return { tree: await scratch.run(['write-tree']) };

    const unmerged = await scratch.list(['ls-files', '-z', '--unmerged']);
    if (unmerged.length === 0) throw git.failure(args, outcome);
    // Where a file meets a folder, git lists the file under a name with a tree's id added.
    const paths = unmerged.map((line) =>
      line.slice(line.indexOf('\t') + 1).replace(/~[0-9a-f]{40,}$/, ''),
    );
    return { conflicts: [...new Set(paths)] };
  });
}
