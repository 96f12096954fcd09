#!/usr/bin/env node
// Runs on Node 20, before anything is installed. So does all of `../launcher`.
const args = process.argv.slice(2);

if (args.length === 1 && (args[0] === '--version' || args[0] === '-V')) {
  const { createRequire } = await import('node:module');
  process.stdout.write(`${createRequire(import.meta.url)('../../../package.json').version}\n`);
} else {
  const { launch } = await import('../launcher/launch.mjs');
  await launch(args);
}
