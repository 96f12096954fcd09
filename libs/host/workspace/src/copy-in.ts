import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { glob, mkdir } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { promisify } from 'node:util';
import { CoveyError } from '@covey/contracts';
import { isWithin } from '@covey/host/machine';
import { lineage, removeFolder } from './paths';
import type { Project } from './project-file';
import { relocate } from './relocate';
import type { Survey } from './snapshot';

/** Both clone files where the file system can. Hard links would let a job write to the originals. */
const CP_FLAGS = process.platform === 'darwin' ? ['-cRPp'] : ['-RPp', '--reflink=auto'];

/** What to copy from the checkout at `top`. No path in the list lies under another. */
export async function chooseCopies(
  top: string,
  project: Project,
  found: Survey,
): Promise<string[]> {
  const chosen = new Set(project.setup ? [] : found.dependencies);
  const available = new Set([...found.ignored, ...found.dependencies]);
  const named = new Set<string>();
  const cwd = join(top, project.folder);
  for (const pattern of project.copy ?? []) {
    const outside = () =>
      new CoveyError(
        'setup_failed',
        `"${pattern}", under "copy" in .covey/project.yaml, leads outside the repository. ` +
          'Name only files inside it, and fetch others with a "setup" command.',
      );
    if (pattern.startsWith('~/') || !isWithin(top, resolve(cwd, pattern))) throw outside();

    const exclude = (path: string) =>
      pattern.includes('**') && ['.git', 'node_modules'].includes(basename(dirname(path)));
    for await (const match of glob(pattern, { cwd, exclude })) {
      const source = resolve(cwd, match);
      if (!existsSync(source)) continue;
      if (!isWithin(top, realpathSync(source))) throw outside();
      const path = relative(top, join(realpathSync(dirname(source)), basename(source)));
      if (lineage(path).some((step) => available.has(step))) chosen.add(path);
      named.add(path);
    }
  }
  for (const path of available) {
    if (['', ...lineage(path)].some((step) => named.has(step))) chosen.add(path);
  }
  const isOutermost = (path: string) => !lineage(dirname(path)).some((step) => chosen.has(step));
  return [...chosen].filter(isOutermost).sort();
}

export async function copyIn(
  paths: string[],
  places: { top: string; root: string },
  signal: AbortSignal,
): Promise<void> {
  const queue = paths.values();
  const work = async () => {
    for (const path of queue) {
      const target = join(places.root, path);
      await removeFolder(target);
      await mkdir(dirname(target), { recursive: true });
      await promisify(execFile)('cp', [...CP_FLAGS, join(places.top, path), target], { signal });
      await relocate(path, places);
    }
  };
  const outcomes = await Promise.allSettled(Array.from({ length: 4 }, work));
  signal.throwIfAborted();
  const cause = outcomes.find((outcome) => outcome.status === 'rejected')?.reason as
    Error | undefined;
  if (cause) {
    const advice = 'A "setup" command in .covey/project.yaml can install dependencies instead.';
    const message = `Copying into the worktree failed. ${cause.message.trim().slice(-2000)}\n${advice}`;
    throw new CoveyError('setup_failed', message, { cause });
  }
}
