import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { hasErrorCode } from '@covey/host/machine';
import { lock } from 'proper-lockfile';

export interface Installation {
  /** Appears only when it is complete. */
  folder: string;
  /** As `name@version`. */
  spec: string;
  /** Agents ship their native binaries as optional dependencies. */
  optional: boolean;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  onStart?(): void;
}

const INSTALL_TIMEOUT_MS = 600_000;

/** Installs an npm package in a folder of its own, unless it is there, and runs no script of it. */
export async function installPackage(installation: Installation): Promise<void> {
  const { folder, spec, optional, env, signal } = installation;
  if (existsSync(folder)) return;
  installation.onStart?.();
  const drafts = `${folder}.drafts`;
  await mkdir(dirname(folder), { recursive: true });
  const release = await waitForLock(folder, signal);
  try {
    if (existsSync(folder)) return;
    await mkdir(drafts, { recursive: true });
    // The npm of an installer that was killed may still be writing to its own draft.
    const draft = await mkdtemp(join(drafts, 'npm-'));
    const npm = join(dirname(process.execPath), 'npm');
    const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
    await promisify(execFile)(
      process.execPath,
      [
        npm,
        'install',
        spec,
        '--prefix',
        draft,
        ...flags,
        `--${optional ? 'include' : 'omit'}=optional`,
      ],
      { cwd: draft, env, signal, timeout: INSTALL_TIMEOUT_MS },
    );
    await rename(draft, folder);
  } finally {
    await rm(drafts, { recursive: true, force: true, maxRetries: 5 }).finally(release);
  }
}

async function waitForLock(folder: string, signal?: AbortSignal): Promise<() => Promise<void>> {
  for (;;) {
    try {
      // A lock is lost when the machine sleeps. The rename still lets only one install through.
      const release = await lock(folder, { realpath: false, onCompromised: () => undefined });
      return () => release().catch(() => undefined);
    } catch (error) {
      if (!hasErrorCode(error, 'ELOCKED')) throw error;
      await sleep(200, undefined, { signal });
    }
  }
}
