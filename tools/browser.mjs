import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../apps/cli/launcher/find-program.mjs';
import { root, toolsFolder } from '../apps/cli/launcher/places.mjs';
import { runQuietly, step } from '../apps/cli/launcher/steps.mjs';

const NAMES = ['google-chrome', 'google-chrome-stable', 'chromium', 'chromium-browser'];
const MAC_APPS = ['Google Chrome', 'Chromium'].map(
  (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
);

/**
 * The path of a Chromium or Chrome, installed if there is none. Rejects if it can't be had.
 * @returns {Promise<string>}
 */
export async function ensureBrowser() {
  const browser =
    process.env.COVEY_TEST_BROWSER ||
    findProgram(NAMES) ||
    MAC_APPS.find(existsSync) ||
    (await (isRootOnDebian() ? installFromDebian() : installFromPlaywright()));
  await runQuietly(browser, ['--version']);
  return browser;
}

/** @returns {boolean} */
function isRootOnDebian() {
  // Ubuntu's package is only a pointer to a snap.
  const isDebian = existsSync('/etc/debian_version') && !existsSync('/etc/dpkg/origins/ubuntu');
  return isDebian && process.getuid?.() === 0;
}

/** @returns {Promise<string>} */
async function installFromDebian() {
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  await step('Installing Chromium with apt', async () => {
    await runQuietly('apt-get', ['update'], { env });
    await runQuietly('apt-get', ['install', '--yes', '--no-install-recommends', 'chromium'], {
      env,
    });
  });
  return '/usr/bin/chromium';
}

/** @returns {Promise<string>} */
async function installFromPlaywright() {
  process.env.PLAYWRIGHT_BROWSERS_PATH = join(toolsFolder(), 'browsers');
  const { chromium } = await import('playwright-core');
  const cli = join(root, 'node_modules/playwright-core/cli.js');
  if (!existsSync(chromium.executablePath())) {
    await step('Downloading Chromium', () =>
      runQuietly(process.execPath, [cli, 'install', '--no-shell', 'chromium']),
    );
  }
  return chromium.executablePath();
}
