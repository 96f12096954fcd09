import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Repo, ScriptedModel } from '@covey/testing';
import { TestSession } from '../session.spec.fixture';
import { findAgent, listAgents } from './catalogue';
import { addAgent, removeAgent } from './custom-agents';
import { diagnoseAgents } from './diagnose';
import { installPackage } from './packages';

let session;
let places;

beforeEach(() => {
  session = new TestSession('gemini');
  session.env = {
    HOME: session.folder,
    PATH: join(session.folder, 'bin'),
    npm_config_update_notifier: 'false',
  };
  places = { home: session.home, tools: session.folder, env: session.env };
});
afterEach(() => session.end());

function install(name, body = '') {
  new Repo(places.env.PATH).write({ [name]: `#!/bin/sh\n${body}` });
  chmodSync(join(places.env.PATH, name), 0o755);
}

const refusal = (code, text) => ({ code, message: expect.stringContaining(text) });

it('finds the user’s own binaries, and says how to get the others', async () => {
  install('claude');
  const agents = await listAgents(places);
  expect(agents.filter((agent) => agent.installed).map(({ name }) => name)).toEqual(['claude']);
  expect((await findAgent(places, 'claude')).binary).toBe(join(places.env.PATH, 'claude'));
  await expect(findAgent(places, 'codex')).rejects.toMatchObject(
    refusal('agent_not_installed', 'npm install -g @openai/codex'),
  );
  await expect(findAgent(places, 'scripted')).rejects.toMatchObject(
    refusal('agent_unknown', 'claude, codex, gemini, opencode, qwen, copilot'),
  );
});

it('holds only the scripted agent in the demo', async () => {
  expect(await listAgents({ ...places, env: { COVEY_DEMO: '1' } })).toEqual([
    { name: 'scripted', title: 'Scripted agent', installed: true, scripted: true },
  ]);
});

it('adds, replaces and removes a custom agent', async () => {
  install('mine');
  await addAgent(places.home, { name: 'mine', command: ['other'] });
  await addAgent(places.home, { name: 'mine', command: ['mine', '--acp'] });
  expect((await findAgent(places, 'mine')).command).toEqual(['mine', '--acp']);
  await removeAgent(places.home, 'mine');
  await expect(removeAgent(places.home, 'mine')).rejects.toMatchObject({ code: 'not_found' });
});

it('refuses a bad entry, and leaves a damaged file as it is', async () => {
  await expect(addAgent(places.home, { name: 'a', command: [] })).rejects.toThrow(
    'needs a program',
  );
  new Repo(places.home).write({ 'agents.json': '{"agents": [' });
  await expect(addAgent(places.home, { name: 'a', command: ['a'] })).rejects.toThrow(
    'agents.json is not valid',
  );
  expect(readFileSync(join(places.home, 'agents.json'), 'utf8')).toBe('{"agents": [');
});

it('names the update when an agent is too old to start', async () => {
  install('gemini', '[ "$1" = --version ] && echo 0.9.0 || exit 1');
  const fix = 'npm install -g @google/gemini-cli@latest';
  await expect(session.start()).rejects.toMatchObject(refusal('agent_not_installed', fix));
  expect(await diagnoseAgents(places)).toContainEqual(
    expect.objectContaining({ detail: expect.stringContaining('0.9.0 is older'), fix }),
  );
});

it('quotes an agent that dies at its start', async () => {
  install('gemini', '[ "$1" = --version ] && echo 0.100.0 && exit; echo Bad settings >&2; exit 3');
  await expect(session.start()).rejects.toMatchObject({
    code: 'agent_failed',
    message: 'Gemini CLI exited with code 3.\nBad settings',
  });
});

it('ends an agent that never answers when the start is given up', async () => {
  install(
    'gemini',
    'echo $$ > "$HOME/draft"; /bin/mv "$HOME/draft" "$HOME/pid"; exec /bin/sleep 999',
  );
  const pidFile = join(session.folder, 'pid');
  const starting = session.start();
  while (!existsSync(pidFile)) await new Promise((resolve) => setTimeout(resolve, 10));
  session.starting.abort(new Error('Stopped'));
  await expect(starting).rejects.toThrow('Stopped');
  expect(() => process.kill(Number(readFileSync(pidFile, 'utf8')), 0)).toThrow('ESRCH');
});

it('says when an adapter is being installed, and why that failed', async () => {
  const emptyRegistry = await ScriptedModel.start();
  install('codex');
  session.env.npm_config_registry = emptyRegistry.url;
  try {
    await expect(session.start({ agent: 'codex' })).rejects.toMatchObject({
      code: 'agent_failed',
      message: expect.stringMatching(/could not install the adapter.*404/s),
    });
  } finally {
    await emptyRegistry.stop();
  }
  expect(session.all('notice')[0].text).toMatch('Installing the adapter');
  expect(readdirSync(join(session.folder, 'adapters'))).toEqual([]);
});

it('installs a package once for concurrent callers, and runs none of its scripts', async () => {
  const scripts = { postinstall: 'exit 1' };
  new Repo(session.folder).write({
    'package/package.json': JSON.stringify({ name: 'sample', version: '1.0.0', scripts }),
  });
  execFileSync('tar', ['-czf', 'sample.tgz', 'package'], { cwd: session.folder });
  const folder = join(session.folder, 'adapters', 'sample');
  const spec = join(session.folder, 'sample.tgz');
  const env = { ...session.env, npm_config_offline: 'true' };
  await Promise.all([1, 2, 3].map(() => installPackage({ folder, spec, optional: false, env })));
  expect(existsSync(join(folder, 'node_modules/sample/package.json'))).toBe(true);
  expect(readdirSync(dirname(folder))).toEqual(['sample']);
  expect(readdirSync(join(session.folder, '.npm/_logs'))).toHaveLength(1);
});
