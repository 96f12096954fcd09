// Installs the agents that the tests drive, and Covey's adapters for them, into COVEY_TOOLS. The
// tests can't: their scratch home folders lack the user's npm settings.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { packageFolder, PACKAGES, toolsFolder } from './packages.mjs';

/** Covey's own installer, compiled here because this runs outside Jest and before any build. */
function loadInstaller() {
  const scratch = mkdtempSync(join(tmpdir(), 'covey-'));
  const outfile = join(scratch, 'installer.cjs');
  try {
    buildSync({
      stdin: {
        contents: "export { installPackage, provideAdapters } from '@covey/host/agents';",
        resolveDir: import.meta.dirname,
      },
      bundle: true,
      platform: 'node',
      logLevel: 'error',
      outfile,
    });
    return createRequire(import.meta.url)(outfile);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

const { installPackage, provideAdapters } = loadInstaller();
const { env } = process;

await Promise.all([
  provideAdapters({ tools: toolsFolder(), env }),
  ...Object.values(PACKAGES).map((spec) =>
    installPackage({
      folder: packageFolder(spec),
      spec,
      optional: true,
      env,
      onStart: () => console.error(`Installing ${spec} for the tests`),
    }),
  ),
]);

// Claude Code's launcher is a placeholder until this script links the native binary over it.
execFileSync(process.execPath, [
  join(packageFolder(PACKAGES.claude), 'node_modules/@anthropic-ai/claude-code/install.cjs'),
]);
