// npm runs this before it packs Covey, from a checkout or from a git URL, so `dist/` is current.
import { lstatSync, mkdirSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ensureBuild } from '../apps/cli/launcher/checkout.mjs';
import { ensureEnvironment } from '../apps/cli/launcher/environments.mjs';
import { reportingErrors } from '../apps/cli/launcher/launch.mjs';
import { root, toolsFolder } from '../apps/cli/launcher/places.mjs';

const { env } = process;
const isGlobal = env.npm_config_global === 'true' || env.npm_config_location === 'global';

/**
 * For a git URL, npm first runs `npm install` in a temporary clone. Under `--global` that links the
 * clone over the folder into which Covey is about to be unpacked, and the link is left dangling.
 * @returns {void}
 */
function undoLinkToClone() {
  const target = join(env.npm_config_global_prefix ?? '', 'lib', 'node_modules', 'covey');
  if (!lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  if (realpathSync(target) !== root) return;
  rmSync(target);
  mkdirSync(target);
}

/** npm also runs this for `npx covey` and `npm install` in the checkout, which pack nothing. */
const packsNothing =
  env.npm_config_local_prefix === root &&
  ['exec', 'install', 'ci'].includes(env.npm_command ?? '') &&
  !isGlobal;

await reportingErrors(async () => {
  if (env._PACOTE_NO_PREPARE_ && isGlobal) undoLinkToClone();
  if (!packsNothing) await ensureBuild(await ensureEnvironment(toolsFolder(), 'client'));
});
