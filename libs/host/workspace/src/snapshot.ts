import { existsSync } from 'node:fs';
import { copyFile, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { findDependencies, isLitter } from './dependencies';
import { literal, type Git } from './git';
import { lineage, withScratch } from './paths';

/** How a folder's files stand against its HEAD. Paths have no slash at the end. */
export interface Survey {
  /** Whether a tracked file has changed, or there is a new one that counts. */
  dirty: boolean;
  ignored: string[];
  dependencies: string[];
  /** Untracked repositories inside this one. */
  nested: string[];
  /** The pathspecs that cover the untracked files that count. Empty if there are none. */
  additions: string[];
}

export interface SurveyOptions {
  /** The tree that says which folders are source, whatever their names. */
  tree: string;
  /** Untracked files at or under these paths don't count. */
  leaveOut?: string[];
  /** Untracked files count only under this folder or, if it is empty, nowhere. */
  only?: string;
}

export async function survey(git: Git, options: SurveyOptions): Promise<Survey> {
  const { tree, leaveOut = [], only } = options;
  const status = ['status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=dirty'];
  const everything = [...status, '--untracked-files=all', '--ignored=matching', '--'];
  const lines =
    only === undefined
      ? await git.list(everything)
      : [
          ...(await git.list([...status, '--untracked-files=no'])),
          ...(only ? await git.list([...everything, literal(only)]) : []),
        ];
  const marked = (mark: string) =>
    lines.filter((line) => line.startsWith(mark)).map((line) => line.slice(3));
  const untracked = marked('??');
  const ignored = marked('!!').map((path) => path.replace(/\/$/, ''));

  const dependencies = await findDependencies(git, tree, { untracked, ignored });
  const skipped = new Set([...dependencies, ...leaveOut]);
  const excluded = new Set<string>();
  const nested: string[] = [];
  let added = false;
  for (const path of untracked) {
    const root = lineage(path).find((step) => skipped.has(step) || isLitter(step));
    if (root) excluded.add(root);
    else if (path.endsWith('/')) nested.push(path.slice(0, -1));
    else added = true;
  }
  const exclusions = [...excluded, ...nested].map((path) => `:(exclude,literal)${path}`);
  const leftOut = new Set(leaveOut);
  const isLeftOut = (path: string) => lineage(path).some((step) => leftOut.has(step));
  return {
    dirty: added || lines.length > untracked.length + ignored.length,
    ignored: ignored.filter((path) => !isLeftOut(path)),
    dependencies: dependencies.filter((path) => !isLeftOut(path)),
    nested,
    additions: added ? [only ? literal(only) : '.', ...exclusions] : [],
  };
}

/** Runs `use` with a copy of the folder's index, so that the real one is never written. */
export function withIndexCopy<T>(git: Git, use: (scratch: Git) => Promise<T>): Promise<T> {
  return withScratch(async (folder) => {
    const index = await git.run(['rev-parse', '--path-format=absolute', '--git-path', 'index']);
    const copy = join(folder, 'index');
    if (existsSync(index)) {
      // Git rereads files that are no older than the index. A newer copy would hide quick edits.
      const seconds = Math.floor((await stat(index)).mtimeMs / 1000);
      await copyFile(index, copy);
      await utimes(copy, seconds, seconds);
    }
    return use(git.with({ GIT_INDEX_FILE: copy }));
  });
}

/** Puts the folder's files in the index that `git` uses, and returns them as a tree. */
export async function stageAll(
  git: Git,
  { additions }: Pick<Survey, 'additions'>,
): Promise<string> {
  await git.run(['add', '--update']);
  if (additions.length > 0) {
    const args = ['add', '--sparse', '--pathspec-from-file=-', '--pathspec-file-nul'];
    await git.run(args, additions.join('\0'));
  }
  return git.run(['write-tree']);
}

/** The folder's files as a tree. */
export function snapshot(git: Git, found: Survey): Promise<string> {
  return withIndexCopy(git, (scratch) => stageAll(scratch, found));
}
