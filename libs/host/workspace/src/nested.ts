// Project generators run `git init` in a new folder. Git passes over the files of such a folder, or
// adds only the id of a commit that is lost with the worktree.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from './git';

/** Takes out of the index the repositories that are neither in `tree` nor declared as submodules. */
export async function unstageNested(git: Git, tree: string): Promise<void> {
  const fields = await git.list([
    ...['diff-index', '--cached', '-z', '--diff-filter=A', '--ignore-submodules=none'],
    tree,
  ]);
  const linked = fields.filter(
    (path, at) =>
      at % 2 === 1 &&
      fields[at - 1]?.startsWith(':000000 160000') &&
      existsSync(join(git.dir, path, '.git')),
  );
  if (linked.length === 0) return;
  const listing = ['config', '-z', '--file', '.gitmodules', '--get-regexp', '\\.path$'];
  const declared = (await git.attempt(listing)).stdout.toString();
  const stray = linked.filter((path) => !declared.includes(`\n${path}\0`));
  await git.run(['update-index', '--force-remove', '--', ...stray]);
}

/** Puts the files of a repository inside this one in the index, as ordinary files. */
export async function stageNested(git: Git, folder: string): Promise<void> {
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const paths = await git.at(join(git.dir, folder)).list([...args, '-x', 'node_modules']);
  const input = paths.map((path) => `${folder}/${path}\0`).join('');
  await git.run(['update-index', '--add', '--remove', '-z', '--stdin'], input);
}
