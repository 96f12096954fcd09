import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isInstalled } from './environments.mjs';
import { findProgram } from './find-program.mjs';
import { ensureMicromamba } from './micromamba.mjs';
import { runQuietly, step, takeTurns } from './steps.mjs';

/**
 * A conda environment can't be moved, so it is made in place and marked when it is complete.
 * @param {import('./environments.mjs').Environment} environment
 * @param {string} tools
 * @returns {Promise<void>}
 */
export function provision(environment, tools) {
  const { title, specs, prefix, marker } = environment;
  return takeTurns(join(tools, 'envs.lock'), async () => {
    if (isInstalled(environment)) return;
    const installer =
      findProgram(['micromamba', 'mamba', 'conda']) ?? (await ensureMicromamba(tools));
    await rm(prefix, { recursive: true, force: true });
    await mkdir(dirname(prefix), { recursive: true });

    const channel = ['--override-channels', '--channel', 'conda-forge'];
    const env = {
      ...process.env,
      MAMBA_ROOT_PREFIX: join(tools, 'mamba'),
      CONDA_PKGS_DIRS: join(tools, 'mamba', 'pkgs'),
    };
    await step(`Installing ${title} from conda-forge into ${tools}`, () =>
      runQuietly(installer, ['create', '--yes', '--prefix', prefix, ...channel, ...specs], { env }),
    );
    await writeFile(marker, '');
  });
}
