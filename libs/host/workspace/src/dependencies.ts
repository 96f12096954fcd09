import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { literal, type Git } from './git';
import { lineage } from './paths';

/** Names that package managers install into, and that nobody gives to source. */
const CERTAIN = new Set(['node_modules', 'bower_components', '__pypackages__', '.venv']);

/** Names that mean dependencies when git ignores them. */
const WHEN_IGNORED = new Set([
  ...['vendor', 'deps', 'Pods', '.bundle'],
  ...['.yarn', '.pnp.cjs', '.pnp.loader.mjs', '.pnp.data.json'],
]);

/** Folders that may be tracked in part. What git ignores in them was installed. */
const MIXED = new Set(['vendor', '.yarn']);

/** What Composer, Go and Bundler leave in a `vendor` folder. */
const VENDOR_MARKS = ['autoload.php', 'modules.txt', 'bundle'];

/** What Python and the Finder leave wherever they go. Unless it is tracked, it is nobody's work. */
export function isLitter(path: string): boolean {
  return ['__pycache__', '.DS_Store'].includes(basename(path));
}

export function isVirtualEnv(folder: string): boolean {
  return existsSync(join(folder, 'pyvenv.cfg'));
}

/**
 * The installed dependencies among paths that git doesn't track. A folder that `tree` has files
 * in is part of the source, and only what is ignored in it counts.
 */
export async function findDependencies(
  git: Git,
  tree: string,
  { untracked, ignored = [] }: { untracked: string[]; ignored?: string[] },
): Promise<string[]> {
  const verdicts = new Map<string, boolean>();
  const isInstalled = (path: string): boolean => {
    const name = basename(path);
    const folder = join(git.dir, path);
    const verdict =
      verdicts.get(path) ??
      (CERTAIN.has(name) ||
        isVirtualEnv(folder) ||
        (name === 'vendor' && VENDOR_MARKS.some((mark) => existsSync(join(folder, mark)))));
    verdicts.set(path, verdict);
    return verdict;
  };

  const roots = new Set(untracked.flatMap((path) => lineage(path).find(isInstalled) ?? []));
  const hidden = ignored.flatMap((path) => {
    const root = lineage(path).find(isInstalled);
    if (root && root !== path) roots.add(root);
    const isNamed = WHEN_IGNORED.has(basename(path)) || MIXED.has(basename(dirname(path)));
    return root || isNamed ? [path] : [];
  });
  if (roots.size > 0) {
    const args = ['ls-tree', '-z', '--name-only', tree, '--', ...[...roots].map(literal)];
    for (const tracked of await git.list(args)) roots.delete(tracked);
  }
  return [...roots, ...hidden.filter((path) => !lineage(path).some((step) => roots.has(step)))];
}
