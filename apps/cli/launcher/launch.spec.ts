// Runs a copy of the launcher. Its installer, npm, build and CLI are scripts that note each call.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const source = join(import.meta.dirname, '../../..');

const INSTALLER = `#!/bin/sh
echo "micromamba $*" >> "$HOME/calls"
/bin/mkdir -p "$4/bin" && /bin/ln -s "${process.execPath}" "$4/bin/node" || exit 9
/bin/cp "$HOME/npm" "$4/bin/npm"
[ -z "$INSTALL_FAILS" ] || { echo "the disk is full" >&2; exit 3; }
`;
const NPM = `
const fs = require('fs');
fs.appendFileSync(process.env.HOME + '/calls', 'npm ' + process.argv.slice(2).join(' ') + '\\n');
fs.mkdirSync('node_modules', { recursive: true });
fs.copyFileSync('package-lock.json', 'node_modules/.package-lock.json');
console.log('noise');
`;
const BUILD = `
import fs from 'node:fs';
fs.appendFileSync(process.env.HOME + '/calls', 'build\\n');
if (process.env.BUILD_FAILS) throw new Error('a syntax error');
fs.copyFileSync('libs/cli.mjs', 'dist/cli.mjs');
console.log('noise');
`;
const CLI = `
const [command, value] = process.argv.slice(2).filter((arg) => arg !== 'doctor');
const { COVEY_HOME, COVEY_TOOLS, PATH } = process.env;
if (command === 'wait') setInterval(() => {}, 1000);
if (value === 'graceful') process.on('SIGTERM', () => process.exit(42));
if (command === 'exit') process.exitCode = Number(value);
console.log(JSON.stringify({ COVEY_HOME, COVEY_TOOLS, PATH, cwd: process.cwd(), pid: process.pid }));
`;

let home, checkout;

function write(path, text) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, text, { mode: 0o755 });
}

function writeLock(version) {
  const packages = { '': {}, 'node_modules/example': { version } };
  write(join(checkout, 'package-lock.json'), JSON.stringify({ packages }));
}

beforeEach(() => {
  home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'covey launcher ')));
  checkout = join(home, 'checkout');
  for (const path of ['apps/cli/bin', 'apps/cli/launcher', 'environment.yml', 'package.json']) {
    fs.cpSync(join(source, path), join(checkout, path), { recursive: true });
  }
  write(join(home, 'bin/micromamba'), INSTALLER);
  write(join(home, 'npm'), NPM);
  write(join(home, 'package.json'), '{}');
  write(join(home, 'calls'), '');
  write(join(checkout, 'tools/build.mjs'), BUILD);
  write(join(checkout, 'libs/cli.mjs'), CLI);
  writeLock('1.0.0');
});

afterEach(() => fs.rmSync(home, { recursive: true }));

function launch(args, env = {}, cwd = home) {
  const child = spawn(process.execPath, [join(checkout, 'apps/cli/bin/covey.mjs'), ...args], {
    cwd,
    env: { HOME: home, PATH: join(home, 'bin'), ...env },
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.on('data', (text) => (output.stdout += text));
  child.stderr.on('data', (text) => (output.stderr += text));
  const ended = once(child, 'close').then(([code, signal]) => ({ code, signal, ...output }));
  return Object.assign(ended, { child });
}

/** Since it was last asked. */
function calls() {
  const lines = fs.readFileSync(join(home, 'calls'), 'utf8').split('\n').slice(0, -1);
  write(join(home, 'calls'), '');
  return lines;
}
const programsCalled = () => calls().map((line) => line.split(' ')[0]);

test('--version installs nothing', async () => {
  const { version } = JSON.parse(fs.readFileSync(join(source, 'package.json'), 'utf8'));
  expect(await launch(['--version'])).toMatchObject({
    code: 0,
    stdout: `${version}\n`,
    stderr: '',
  });
  expect(calls()).toEqual([]);
});

test('several first runs at once set up once, and print only their result', async () => {
  const runs = await Promise.all([launch(['up']), launch(['up']), launch(['up'])]);

  expect(calls()).toEqual([
    expect.stringMatching(/--override-channels --channel conda-forge nodejs=24 postgresql=18 /),
    expect.stringMatching(/^npm ci --ignore-scripts/),
    'build',
  ]);
  expect(runs.map(({ stderr }) => stderr).join('')).toMatch(/Installing Node, Postgres and Valkey/);
  for (const { stdout } of runs) {
    expect(JSON.parse(stdout)).toMatchObject({
      COVEY_HOME: join(home, '.covey'),
      COVEY_TOOLS: join(home, '.cache/covey'),
      PATH: join(home, 'bin'),
    });
  }
});

test('a client or an enrolled machine downloads no database', async () => {
  await launch(['status']);
  await launch(['enroll']);
  await launch(['up', '--help']);
  expect(calls().filter((line) => line.startsWith('micromamba'))).toEqual([
    expect.stringMatching(/conda-forge nodejs=24$/),
  ]);
});

test('a failed install or build shows its cause, and is done again', async () => {
  expect(await launch(['up'], { INSTALL_FAILS: '1' })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('the disk is full'),
  });
  expect(await launch(['up'], { BUILD_FAILS: '1' })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('a syntax error'),
  });
  expect((await launch(['up'])).code).toBe(0);
  expect(programsCalled()).toEqual(['micromamba', 'micromamba', 'npm', 'build', 'build']);
});

test('a lock whose holder is gone stops nobody, even if its pid is in use again', async () => {
  write(join(home, '.cache/covey/envs.lock', `${process.pid}@long-ago`), '');
  expect((await launch(['up'])).code).toBe(0);
});

test('`up` installs and builds only what has changed, and other commands do neither', async () => {
  const after = async (change, command = 'up') => {
    calls();
    change();
    expect((await launch([command])).code).toBe(0);
    return programsCalled();
  };
  await launch(['up']);

  expect(await after(() => write(join(checkout, 'libs/a.spec.ts'), ''))).toEqual([]);
  expect(await after(() => write(join(checkout, 'libs/a.ts'), ''), 'status')).toEqual([]);
  expect(await after(() => {})).toEqual(['build']);
  expect(await after(() => write(join(checkout, 'dist/cli.mjs'), 'stale'))).toEqual(['build']);
  expect(await after(() => writeLock('2.0.0'))).toEqual(['npm', 'build']);
});

test('`npm start` runs in the folder in which it was typed', async () => {
  const env = { npm_lifecycle_event: 'start', INIT_CWD: home, COVEY_HOME: 'data' };
  const { stdout } = await launch(['up'], env, checkout);
  expect(JSON.parse(stdout)).toMatchObject({ cwd: home, COVEY_HOME: join(home, 'data') });
});

test('an installed copy that was never built says why', async () => {
  fs.rmSync(join(checkout, 'tools'), { recursive: true });
  expect(await launch(['up'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--ignore-scripts=false'),
  });
});

test('the exit code passes through', async () => {
  expect((await launch(['doctor', 'exit', '2'])).code).toBe(2);
});

test.each([
  ['SIGTERM', 'graceful', { code: 42 }],
  ['SIGINT', 'default', { signal: 'SIGINT' }],
  ['SIGHUP', 'default', { signal: 'SIGHUP' }],
])('%s reaches the CLI, and the launcher ends as that does', async (signal, handling, ending) => {
  const running = launch(['doctor', 'wait', handling]);
  const [output] = await once(running.child.stdout, 'data');
  running.child.kill(signal);

  expect(await running).toMatchObject(ending);
  expect(() => process.kill(JSON.parse(output).pid, 0)).toThrow('ESRCH');
});

test('a Node that is new enough runs a client command itself, once Covey is built', async () => {
  await launch(['doctor']);
  const running = launch(['exit', '2']);
  const { code, stdout } = await running;
  expect([code, JSON.parse(stdout).pid]).toEqual([2, running.child.pid]);
});
