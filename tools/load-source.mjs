import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

export const root = dirname(import.meta.dirname);

/**
 * Imports a TypeScript file of the workspace, whose imports Node can't resolve by itself.
 * @param {string} path from the root
 */
export async function loadSource(path) {
  const folder = join(root, 'node_modules/.cache/covey');
  const outfile = join(folder, `${path.replace(/\W/g, '-')}.mjs`);
  await mkdir(folder, { recursive: true });
  await build({
    entryPoints: [join(root, path)],
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
  });
  return import(pathToFileURL(outfile).href);
}
