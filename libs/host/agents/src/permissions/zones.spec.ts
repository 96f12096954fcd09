import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Repo, scratchFolder } from '@covey/testing';
import { zonesOf } from './zones';

const user = scratchFolder();
const home = join(user, '.covey');
const worktree = join(home, 'worktrees', 'job');
const env = { HOME: user, CODEX_HOME: join(user, 'codex-files') };
const places = { home, tools: join(user, 'tools'), env };
const zoneIn = (root, path) => zonesOf([path], { places, root, cwd: root })[0];

beforeAll(() => {
  new Repo(user).write({ 'elsewhere/deep/file': '', '.covey/credentials.json': '' });
  new Repo(worktree).write({ 'src/a.js': '', '.git': '', 'shared/gemini/settings.json': '' });
  const links = {
    out: join(user, 'elsewhere/deep'),
    dangling: join(user, 'elsewhere/missing'),
    keys: '../../credentials.json',
    inner: 'src',
    hidden: '.claude/settings.json',
    '.gemini': 'shared/gemini',
    loop: 'loop',
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(worktree, name));
  symlinkSync(worktree, join(user, 'alias'));
});
afterAll(() => rmSync(user, { recursive: true }));

it.each([
  ['src/a.js', 'workspace'],
  ['new/folder/文件 1.js', 'workspace'],
  ['inner/b.js', 'workspace'],
  ['.gitignore', 'workspace'],
  ['..file', 'workspace'],
  ['loop', 'workspace'],
  [join(user, 'alias/src/a.js'), 'workspace'],
  ['.git', 'settings'],
  ['.GIT/hooks/pre-commit', 'settings'],
  ['packages/a/.claude/settings.json', 'settings'],
  ['.covey/project.yaml', 'settings'],
  ['.mcp.json', 'settings'],
  ['hidden', 'settings'],
  ['shared/gemini/settings.json', 'settings'],
  ['out/new', 'outside'],
  ['out/../file', 'outside'],
  ['missing/../out/new', 'outside'],
  ['dangling', 'outside'],
  ['~/notes', 'outside'],
  ['keys', 'covey'],
  ['../job-2/a.js', 'covey'],
  ['~/.covey/machine/key.pem', 'covey'],
])('in a job’s worktree, %s is %s', (path, zone) => {
  expect(zoneIn(worktree, path)).toBe(zone);
});

it.each([
  ['notes', 'workspace'],
  ['.covey/credentials.json', 'covey'],
  ['.codex/config.toml', 'settings'],
  ['codex-files/config.toml', 'settings'],
  ['tools/adapters/x.js', 'settings'],
])('in the user’s home folder, %s is %s', (path, zone) => {
  expect(zoneIn(user, path)).toBe(zone);
});
