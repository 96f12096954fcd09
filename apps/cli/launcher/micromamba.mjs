import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { step } from './steps.mjs';

const VERSION = '2.4.0-1';
const RELEASE = `https://github.com/mamba-org/micromamba-releases/releases/download/${VERSION}`;
const DOWNLOAD_TIMEOUT_MS = 600_000;
const BY_HAND = 'Put micromamba, mamba or conda on your PATH, then run this again.';

/** @type {Record<string, [name: string, sha256: string]>} */
const ASSETS = {
  'linux-x64': ['linux-64', '6b64c543743b3fc680a8138fb0ed962d9c9066af5859c29b86f1ce04bed40b76'],
  'linux-arm64': [
    'linux-aarch64',
    'cbc9b04dbe48a096c6dc68d2c7cf0888021933c3f7c2c00b78e62bef4954d474',
  ],
  'darwin-x64': ['osx-64', 'c3e2f53629eba9b2f3508f91249c743cc297bb74ec8c59eadc8ce5da4d3f8db8'],
  'darwin-arm64': ['osx-arm64', '847de1cbad6916a1765b77f93bca6e6523fa4c9489c9494f33a3ad10898bcb10'],
};

/**
 * @param {string} platform
 * @returns {{ url: string, sha256: string }}
 */
export function assetFor(platform) {
  const asset = ASSETS[platform];
  if (!asset) {
    throw new Error(`Covey runs on Linux and macOS, on x64 and arm64. This is ${platform}.`);
  }
  return { url: `${RELEASE}/micromamba-${asset[0]}`, sha256: asset[1] };
}

/**
 * Downloads micromamba once, and returns its path. Nothing is kept unless its checksum is right.
 * @param {string} tools
 * @param {{ url: string, sha256: string }} [asset]
 * @returns {Promise<string>}
 */
export async function ensureMicromamba(
  tools,
  { url, sha256 } = assetFor(`${process.platform}-${process.arch}`),
) {
  const program = join(tools, `micromamba-${VERSION}`, 'micromamba');
  if (existsSync(program)) return program;

  const bytes = await step('Downloading micromamba', () => download(url));
  if (createHash('sha256').update(bytes).digest('hex') !== sha256) {
    throw new Error(`The download of ${url} has the wrong SHA-256, so it is not used. ${BY_HAND}`);
  }
  await mkdir(dirname(program), { recursive: true });
  await writeFile(`${program}.new`, bytes, { mode: 0o755 });
  await rename(`${program}.new`, program);
  return program;
}

/**
 * @param {string} url
 * @returns {Promise<Uint8Array>}
 */
async function download(url) {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (cause) {
    const error = /** @type {Error & { cause?: Error }} */ (cause);
    const reason = error.cause?.message || error.message;
    throw new Error(`${url} could not be downloaded (${reason}). ${BY_HAND}`, { cause });
  }
}
