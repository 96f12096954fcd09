import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The checkout, or the installed package. */
export const root = resolve(fileURLToPath(import.meta.url), '../../../..');
export const dist = join(root, 'dist');

/** Written when a build is complete. */
export const buildStamp = join(dist, '.built');

/** An installed package holds `dist/` and no sources. */
export const isCheckout = existsSync(join(root, 'tools', 'build.mjs'));

/** @returns {string} */
export function homeFolder() {
  return resolve(process.env.COVEY_HOME || join(homedir(), '.covey'));
}

/** @returns {string} */
export function toolsFolder() {
  return resolve(process.env.COVEY_TOOLS || join(homedir(), '.cache', 'covey'));
}
