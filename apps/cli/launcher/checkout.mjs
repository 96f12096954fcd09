import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { distDigest, sourceDigest } from './digests.mjs';
import { activated } from './environments.mjs';
import { buildStamp, dist, root } from './places.mjs';
import { runQuietly, step, takeTurns } from './steps.mjs';

const LOCK = join(dist, '.lock');

/** These undo what an outer `npm install --global`, `--omit=dev` or `--dry-run` hands down. */
const NPM_CI = [
  'ci',
  '--ignore-scripts',
  '--include=dev',
  '--include=optional',
  '--no-global',
  '--location=project',
  '--no-dry-run',
];

/** @typedef {import('./environments.mjs').Environment} Environment */

/**
 * Installs the packages, unless `node_modules` already matches the lock file.
 * @param {Environment} environment
 * @returns {Promise<void>}
 */
export function ensurePackages(environment) {
  return takeTurns(LOCK, async () => {
    if (hasLockedPackages(root)) return;
    const npm = join(environment.prefix, 'bin', 'npm');
    await step('Installing packages', () => runNode(environment, [npm, ...NPM_CI]));
  });
}

/**
 * Installs and builds, as far as anything has changed.
 * @param {Environment} environment
 * @returns {Promise<void>}
 */
export async function ensureBuild(environment) {
  await ensurePackages(environment);
  await takeTurns(LOCK, async () => {
    // Taken before the build, so that an edit made during it causes another.
    const sources = sourceDigest(root);
    const stamp = () => `${sources} ${distDigest(root)}`;
    if (existsSync(buildStamp) && readFileSync(buildStamp, 'utf8') === stamp()) return;
    await step('Building Covey', () => runNode(environment, ['tools/build.mjs']));
    writeFileSync(buildStamp, stamp());
  });
}

/**
 * npm writes `node_modules/.package-lock.json` last, so an interrupted install does not count.
 * @param {string} checkout
 * @returns {boolean}
 */
export function hasLockedPackages(checkout) {
  const record = join(checkout, 'node_modules', '.package-lock.json');
  if (!existsSync(record)) return false;
  const installed = packagesIn(record);
  return Object.entries(packagesIn(join(checkout, 'package-lock.json'))).every(
    ([path, { version, optional }]) =>
      installed[path] ? installed[path].version === version : optional || path === '',
  );
}

/**
 * @param {string} lockFile
 * @returns {Record<string, { version: string, optional?: boolean }>}
 */
function packagesIn(lockFile) {
  return JSON.parse(readFileSync(lockFile, 'utf8')).packages;
}

/**
 * @param {Environment} environment
 * @param {string[]} args
 * @returns {Promise<void>}
 */
function runNode(environment, args) {
  return runQuietly(environment.node, args, { cwd: root, env: activated(environment) });
}
