// Run by `npm run test:fresh-clone`. These install the last commit, not the working tree.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { jest } from '@jest/globals';
import { CHECKOUT, Computer } from './computer';
import { runJob } from './first-job';
import { installGlobally, pack } from './installed';

jest.setTimeout(900_000);

let computer: Computer;

beforeEach(() => {
  computer = new Computer();
  // The registry and the cache are this machine's.
  computer.env.npm_config_userconfig = process.env.npm_config_userconfig;
  computer.env.npm_config_cache = process.env.npm_config_cache ?? join(homedir(), '.npm');
});

afterEach(() => computer.remove());

test('installed from a git URL, with no tools yet, it starts and runs a job', async () => {
  computer.env.COVEY_TOOLS = computer.folder('my tools');
  await installGlobally(computer, `git+${pathToFileURL(CHECKOUT)}`);
  await computer.up();

  expect(await runJob(computer, 'from git')).toBe('from git');
});

test('packed in a fresh clone, it starts and runs a job', async () => {
  const clone = computer.folder('fresh clone');
  await computer.succeed(['git', 'clone', CHECKOUT, clone]);
  await installGlobally(computer, await pack(computer, clone));
  await computer.up();

  expect(await runJob(computer, 'from a clone')).toBe('from a clone');
});
