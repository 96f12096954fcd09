import { existsSync } from 'node:fs';
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Git } from './git';
import type { JobFiles } from './record';
import { snapshot, survey } from './snapshot';

/**
 * Gives each submodule that the user has checked out a repository in the worktree, with the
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
    if (!(await sourceOf(to))) await borrow(from, to, { commit, start, files });
    const inner = await populateSubmodules(from, to, files);
    all.paths.push(path, ...inner.paths.map((innerPath) => `${path}/${innerPath}`));
    all.dirty ||= inner.dirty || start !== commit;
  }
  return all;
}

/**
 * Makes a repository that reads the objects and settings of the user's, and writes to neither. It
 * can't be a worktree of theirs: `git submodule update` would point their `core.worktree` at it.
 */
async function borrow(
  from: Git,
  to: Git,
  { commit, start, files }: { commit: string; start: string; files: JobFiles },
): Promise<void> {
  const source = await from.run(['rev-parse', '--path-format=absolute', '--git-common-dir']);
  const format = await from.run(['rev-parse', '--show-object-format']);
  const own = join(to.dir, '.git');
  await mkdir(to.dir, { recursive: true });
  await to.run(['init', '--quiet', '--template=', `--object-format=${format}`]);
  await writeFile(join(own, 'objects/info/alternates'), `${join(source, 'objects')}\n`);
  if (existsSync(join(source, 'shallow'))) {
    await copyFile(join(source, 'shallow'), join(own, 'shallow'));
  }
  for (const path of [join(source, 'config'), files.pushGuard]) {
    await to.run(['config', '--add', 'include.path', path]);
  }
  await to.run(['config', 'lfs.storage', join(source, 'lfs')]);

  const checkpoint = files.ref('checkpoint');
  const listing = ['for-each-ref', '--format=update %(refname) %(objectname)'];
  const refs = await from.bytes([...listing, 'refs/tags', files.ref('start'), checkpoint]);
  await to.run(['update-ref', '--stdin'], refs);
  await to.run(['update-ref', '--no-deref', 'HEAD', commit]);
  await to.run(['read-tree', '--reset', '-u', (await to.resolve(checkpoint)) ?? start]);
  await to.run(['config', 'covey.source', source]);
}

/** The git folder of the user's that a submodule borrows from, once `borrow` has finished. */
async function sourceOf(module: Git): Promise<string | undefined> {
  if (!existsSync(join(module.dir, '.git'))) return undefined;
  const { ok, stdout } = await module.attempt(['config', '--local', '-z', 'covey.source']);
  return ok ? stdout.toString().slice(0, -1) : undefined;
}

/** Saves each submodule's files to a ref in the user's copy of it. Returns those that changed. */
export async function checkpointSubmodules(
  git: Git,
  paths: string[],
  files: JobFiles,
): Promise<string[]> {
  const changed: string[] = [];
  for (const path of paths) {
    const module = git.at(join(files.root, path));
    const source = await sourceOf(module);
    if (!source) continue;
    const start = await module.treeOf(files.ref('start'));
    const tree = await snapshot(module, await survey(module, { tree: start }));
    const parents = [await module.resolve(files.ref('checkpoint')), await module.resolve('HEAD')];
    const commit = await module.commit(tree, parents, 'Checkpoint');
    await module.run(['update-ref', files.ref('checkpoint'), commit]);
    // A work tree is named because the user's own may have gone since.
    await module
      .with({ GIT_DIR: source, GIT_WORK_TREE: module.dir })
      .run([
        ...['-c', 'protocol.file.allow=always', 'fetch', '--quiet', '--no-tags', '--no-prune'],
        ...['--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-gc', '--update-shallow'],
        ...[module.dir, `+${files.ref('checkpoint')}:${files.ref('checkpoint')}`],
      ]);
    if (tree !== start) changed.push(path);
  }
  return changed;
}
