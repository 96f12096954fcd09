import { execFile } from 'node:child_process';
import { readFileSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { promisify } from 'node:util';
import { isWithin } from '@covey/host/machine';
import { entryAt } from './paths';

/** Files in which installers record absolute paths: launchers, and Python's editable installs. */
const RECORDS_PATHS = [
  ...['*/bin/*', '*/.bin/*', '*.pth', '*.egg-link', '*/site-packages/*_editable_*.py'],
  ...['*.dist-info/direct_url.json', '*/node_modules/.modules.yaml'],
].flatMap((pattern) => ['-o', '-type', 'f', '-path', pattern]);

const MAX_SCRIPT_BYTES = 1024 * 1024;

/** Makes a copy of `path` lead to the worktree at `root` wherever it led to the checkout. */
export async function relocate(path: string, places: { top: string; root: string }): Promise<void> {
  const { top, root } = places;
  const args = [`./${path}`, '(', '-type', 'l', ...RECORDS_PATHS, ')', '-print0'];
  const { stdout } = await promisify(execFile)('find', args, { cwd: root, maxBuffer: Infinity });
  for (const found of stdout.split('\0').slice(0, -1)) {
    const copy = join(root, found);
    const entry = entryAt(copy);
    if (entry?.isSymbolicLink()) {
      const link = readlinkSync(copy);
      const target = resolve(top, dirname(found), link);
      const isInside = isWithin(top, target);
      // A relative link inside the repository and an absolute one out of it are right as they are.
      if (isInside !== isAbsolute(link)) continue;
      rmSync(copy);
      symlinkSync(isInside ? join(root, relative(top, target)) : target, copy);
    } else if (entry && entry.size <= MAX_SCRIPT_BYTES) {
      const bytes = readFileSync(copy);
      if (!bytes.includes(top) || bytes.includes(0)) continue;
      rmSync(copy);
      writeFileSync(copy, repoint(bytes.toString(), top, root), { mode: entry.mode });
    }
  }
}

function repoint(text: string, top: string, root: string): string {
  const moved = text
    .split(top)
    .reduce((done, rest) => done + (/^[\w.-]/.test(rest) ? top : root) + rest);
  // A `#!` line can't hold a space, and is short. This form is both shell and Python.
  const python = /^#!(\/.*\/python[\d.]*)\n/.exec(moved)?.[1];
  if (!python || (!python.includes(' ') && python.length < 120)) return moved;
  return `#!/bin/sh\n'''exec' "${python}" "$0" "$@"\n' '''${moved.slice(moved.indexOf('\n'))}`;
}
