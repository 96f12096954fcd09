import { existsSync, globSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { CoveyError } from '@covey/contracts';
import { checkoutsOf } from './folder';
import type { Git } from './git';
import { entryAt, lineage, nameFiles } from './paths';
import { withIndexCopy } from './snapshot';
import { transplant } from './transplant';
import { changesBetween, editIndex, pathOf, type TreeChange } from './trees';
import type { Worktree } from './worktree';

/** Where a job's changes go when it is accepted. */
export interface Destination {
  /** In the checkout that has the branch, or else in the repository. */
  git: Git;
  hasFiles: boolean;
  ref: string;
  /** Undefined when the branch has no commit yet. */
  tip: string | undefined;
}

const OPERATIONS = {
  MERGE_HEAD: 'a merge',
  'rebase-merge': 'a rebase',
  'rebase-apply': 'a rebase',
  CHERRY_PICK_HEAD: 'a cherry-pick',
  REVERT_HEAD: 'a revert',
};

export function conflictIn(paths: string[], branch: string): CoveyError {
  return new CoveyError(
    'merge_conflict',
    `The job's changes conflict with yours in ${nameFiles(paths)}. Nothing was changed. ` +
      `Move your changes aside and accept again, or merge ${branch} by hand.`,
  );
}

export async function findDestination({
  repository,
  record,
  files,
}: Worktree): Promise<Destination> {
  const { branch, top, commonDir, head } = record.checkout;
  const refuse = (problem: string, fix = `Merge ${files.branch} by hand.`) =>
    new CoveyError('wrong_state', `${problem} Nothing was changed. ${fix}`);
  const finishFirst = 'Finish or abort that, then accept again.';

  const ref = branch === null ? 'HEAD' : `refs/heads/${branch}`;
  const [dir] = branch === null ? [top] : await checkoutsOf(repository, branch, record.checkout);
  const git = dir ? repository.at(dir) : repository;
  const tip = await git.resolve(ref);

  if (dir) {
    const gitDir = await git.run(['rev-parse', '--absolute-git-dir']);
    const busy = Object.entries(OPERATIONS).find(([mark]) => existsSync(join(gitDir, mark)));
    if (busy) throw refuse(`${dir} is in the middle of ${busy[1]}.`, finishFirst);
    if (await git.run(['ls-files', '--unmerged'])) {
      throw refuse(`${dir} has unresolved conflicts.`, 'Resolve them, then accept again.');
    }
  }
  // A branch that is being rebased is checked out nowhere, and is overwritten when that ends.
  const rebases = globSync('{.,worktrees/*}/rebase-{merge,apply}/head-name', { cwd: commonDir });
  if (rebases.some((file) => readFileSync(join(commonDir, file), 'utf8').trim() === ref)) {
    throw refuse(`${branch} is in the middle of a rebase.`, finishFirst);
  }
  if (branch === null && (await git.succeeds(['symbolic-ref', '--quiet', 'HEAD']))) {
    throw refuse(`The job started on a detached HEAD, and ${top} is now on a branch.`);
  }
  if (!tip && head) throw refuse(`The job started from ${branch}, which no longer exists.`);
  return { git, hasFiles: dir !== undefined, ref, tip };
}

/**
 * Makes sure that a checkout's files can go `from` one tree `to` another while its branch goes
 * from `committed` to `separable`. Returns the function that then writes its files and index.
 */
export async function planCheckoutUpdate(
  git: Git,
  trees: { from: string; to: string; committed: string; separable: string; branch: string },
): Promise<() => Promise<void>> {
  const { from, to, committed, separable, branch } = trees;
  const inTheWay = obstacles(git.dir, await changesBetween(git, from, to));
  if (inTheWay.length > 0) throw conflictIn(inTheWay, branch);

  const staged = await withIndexCopy(git, (scratch) => scratch.run(['write-tree']));
  const restaged = await transplant(git, { from: committed, to: separable, onto: staged });
  if (restaged.entangled.length > 0) throw conflictIn(restaged.entangled, branch);
  const indexChanges = await changesBetween(git, staged, restaged.whole);
  const setIndex = (side: 'before' | 'after') =>
    editIndex(
      git,
      indexChanges.map((change) => ({ key: change.key, entry: change[side] })),
      to,
    );

  const writeFiles = (...flags: string[]) =>
    withIndexCopy(git, async (scratch) => {
      await scratch.run(['read-tree', '--reset', from]);
      await scratch.attempt(['update-index', '-q', '--refresh']);
      const args = ['read-tree', '-m', '-u', ...flags, from, to];
      const outcome = await scratch.attempt(args);
      if (outcome.ok) return;
      // A file that git was told to assume unchanged, or one that was edited just now.
      const edited = /Entry '(.*)' not uptodate/.exec(outcome.stderr)?.[1];
      throw edited ? conflictIn([edited], branch) : git.failure(args, outcome);
    });
  await writeFiles('--dry-run');

  return async () => {
    await setIndex('after');
    try {
      await writeFiles();
    } catch (error) {
      await setIndex('before');
      throw error;
    }
    await git.attempt(['update-index', '-q', '--refresh']);
  };
}

/** Files that git doesn't know of, and would overwrite without a word because they are ignored. */
function obstacles(top: string, changes: TreeChange[]): string[] {
  const deleted = changes.filter(({ after }) => !after).map(({ key }) => pathOf(key));
  // By inode, because on some file systems `a` and `A` are one file.
  const leaving = new Set(deleted.map((path) => entryAt(join(top, path))?.ino));
  const found = new Set<string>();
  for (const { key } of changes.filter(({ before }) => !before)) {
    const path = pathOf(key);
    const blocker = lineage(path).find((step) => !entryAt(join(top, step))?.isDirectory());
    const candidates = blocker ? [blocker] : filesUnder(top, path);
    for (const candidate of candidates) {
      const entry = entryAt(join(top, candidate));
      if (entry && !leaving.has(entry.ino)) found.add(candidate);
    }
  }
  return [...found];
}

function filesUnder(top: string, folder: string): string[] {
  return readdirSync(join(top, folder), { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map((entry) => relative(top, join(entry.parentPath, entry.name)));
}
