import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from './git';
import type { JobFiles } from './record';
import { isRegistered, linkedGitDir, register } from './registration';
import { snapshot, survey } from './snapshot';

/**
 * Gives each submodule that the user has checked out a worktree of its own repository, with the
 * user's uncommitted changes. Returns their paths, outermost first.
 */
export async function populateSubmodules(
  source: Git,
  target: Git,
  files: JobFiles,
): Promise<{ paths: string[]; dirty: boolean }> {
  const all = { paths: [] as string[], dirty: false };
  if (!existsSync(join(target.dir, '.gitmodules'))) return all;
  for (const line of await target.list(['ls-files', '-z', '--stage'])) {
    const [, commit, path] = /^160000 (\w+) 0\t(.*)/s.exec(line) ?? [];
    if (!commit || !path || !existsSync(join(source.dir, path, '.git'))) continue;
    const from = source.at(join(source.dir, path));
    const to = source.at(join(target.dir, path));

    let start = await from.resolve(files.ref('start'));
    if (!start) {
      const found = await survey(from, { tree: commit });
      start = found.dirty
        ? await from.commit(await snapshot(from, found), [commit], 'Starting point')
        : commit;
      await from.run(['update-ref', files.ref('start'), start]);
    }
    if (!isRegistered(linkedGitDir(to.dir))) {
      // After the job's folder has vanished, git still lists a worktree here.
      await from.attempt(['worktree', 'remove', '--force', to.dir]);
      await register(from, to.dir, { head: commit, jobId: files.jobId });
      const saved = await from.resolve(files.ref('checkpoint'));
      await to.run(['read-tree', '--reset', '-u', saved ?? start]);
    }
    const inner = await populateSubmodules(from, to, files);
    all.paths.push(path, ...inner.paths.map((innerPath) => `${path}/${innerPath}`));
    all.dirty ||= inner.dirty || start !== commit;
  }
  return all;
}

/** Saves each submodule's files to a ref in its own repository. Returns those that changed. */
export async function checkpointSubmodules(
  git: Git,
  paths: string[],
  files: JobFiles,
): Promise<string[]> {
  const changed: string[] = [];
  for (const path of paths) {
    const module = git.at(join(files.root, path));
    if (!isRegistered(linkedGitDir(module.dir))) continue;
    const start = await module.treeOf(files.ref('start'));
    const tree = await snapshot(module, await survey(module, { tree: start }));
    const parents = [await module.resolve(files.ref('checkpoint')), await module.resolve('HEAD')];
    const commit = await module.commit(tree, parents, 'Checkpoint');
    await module.run(['update-ref', files.ref('checkpoint'), commit]);
    if (tree !== start) changed.push(path);
  }
  return changed;
}
