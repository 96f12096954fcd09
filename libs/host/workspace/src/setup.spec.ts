import {
  existsSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  statSync,
  symlinkSync,
  chmodSync,
} from 'node:fs';
import { join } from 'node:path';
import { until } from '@covey/testing';
import { parseProject } from './project-file';
import { lines, never, pathsOf, scene } from './scene.spec.fixture';

const PROJECT = '.covey/project.yaml';

describe('the project file', () => {
  const parse = (text) => parseProject(Buffer.from(text), 'project.yaml');

  test.each([
    ['', {}],
    ['# nothing\n', {}],
    ['setup:\n', { setup: [] }],
    ['checks: true', { checks: ['true'] }],
    ['\uFEFFchecks:\r\n  - npm test\r\ncopy: .env\r\n', { checks: ['npm test'], copy: ['.env'] }],
    ['setup: |\r\n  a\r\n  b\r\n', { setup: ['a\nb'] }],
  ])('%j is read', (text, expected) => {
    expect(parse(text)).toEqual(expected);
  });

  test.each([
    ['setup: a\ncheck: b', 'line 2: "check" is not a known key'],
    ['checks: a\nchecks: b', 'line 2: Map keys must be unique'],
    ['checks:\n\t- a', 'line 2: Tabs'],
    ['copy: []\nchecks:\n  - echo a: b', 'line 2: item 1 of "checks" must be text'],
    ['checks:\n  - ! grep x y', 'line 2: a value that starts with "!" or "*" must be in quotes'],
    ['copy:\n  - *.env', 'line 2: a value that starts with "!" or "*" must be in quotes'],
    ['- npm test', 'must map the keys'],
    [Buffer.from('\uFEFFchecks: a', 'utf16le'), 'Save the file as UTF-8'],
  ])('%j is refused', (text, message) => {
    expect(() => parse(text)).toThrow(message);
  });

  test('is read from the starting point, and its commands run beside it', async () => {
    const { user, start } = scene({ [PROJECT]: 'checks: ls', 'app/a': 'a\n' });
    const { agent, workspace } = await start({ dir: join(user.dir, 'app') });
    agent.write({ [PROJECT]: 'checks: []', 'app/.covey/project.yaml': 'checks: []' });
    expect(await workspace().check(null, never)).toMatchObject([{ output: { text: 'app\n' } }]);
  });
});

describe('set-up', () => {
  test('runs once, and its side effects are neither in the review nor on the branch', async () => {
    const { user, start } = scene({
      [PROJECT]: 'setup: [echo x >> lock, touch made]',
      lock: 'lock\n',
    });
    const { agent, save, branch, workspace } = await start();
    agent.commit('All', { fix: 'fix\n' });
    await workspace().prepare(never);
    expect(agent.read('lock')).toBe('lock\nx\n');
    expect(pathsOf(await save())).toEqual(['fix']);
    expect(user.git('diff', '--name-only', 'main', branch)).toBe('fix');
  });

  test('that fails names the command and the end of its output', async () => {
    const { start } = scene({ [PROJECT]: 'setup: [seq 5000; exit 3, touch never]' });
    await expect(start()).rejects.toMatchObject({
      code: 'setup_failed',
      message: expect.stringMatching(/`seq 5000; exit 3` exited with 3[^]{0,2200}4999\n5000$/),
    });
  });

  test('copies the ignored files that are named, and with `setup` no dependencies', async () => {
    const { user, start } = scene({
      [PROJECT]: 'setup: []\ncopy: ["**/.env", local/keys.json, conf, missing]',
      '.gitignore': lines('.env', 'local/', 'node_modules', '*.secret'),
      'conf/tracked': 'tracked\n',
    });
    const wanted = ['.env', 'app/.env', 'conf/a.secret', 'local/keys.json'];
    for (const path of [...wanted, 'local/other', 'node_modules/x/.env'])
      user.write({ [path]: 'SECRET' });
    const { agent, last, save, branch } = await start();
    expect(last('workspace.ready').workspace.copied).toEqual(wanted);
    expect(agent.read('local/keys.json')).toBe('SECRET');

    agent.commit('Ignore nothing', { '.gitignore': null });
    expect(pathsOf(await save())).toEqual(['.gitignore']);
    expect(user.git('log', '--patch', branch)).not.toContain('SECRET');
  });

  test.each(['../outside', '/etc', '~/.ssh', 'link/*', 'link', '{..,x}/outside'])(
    'refuses to copy %s',
    async (path) => {
      const { user, userHome, start } = scene({
        [PROJECT]: `copy: "${path}"`,
        '.gitignore': 'link\n',
      });
      user.write({ '../outside/file': 'outside' });
      symlinkSync(join(userHome, 'outside'), join(user.dir, 'link'));
      await expect(start()).rejects.toThrow('leads outside the repository');
    },
  );
});

describe('installed dependencies', () => {
  test('are copied at any depth, with links that lead into the worktree', async () => {
    const { user, start } = scene({
      [PROJECT]: 'checks: true',
      '.gitignore': lines('node_modules', 'dist', 'vendor/bundle'),
      'packages/a/index.js': 'a',
      'vendor/tracked.js': 'tracked',
    });
    user.write({
      'node_modules/x/index.js': 'x',
      'packages/a/node_modules/y/index.js': 'y',
      'vendor/bundle/gem': 'gem',
      'dist/built': 'built',
      '../sibling/index.js': 'sibling',
    });
    symlinkSync('../packages/a', join(user.dir, 'node_modules/relative'));
    symlinkSync(join(user.dir, 'packages/a'), join(user.dir, 'node_modules/absolute'));
    symlinkSync('../../sibling', join(user.dir, 'node_modules/sibling'));

    const { agent, last } = await start();
    const copied = ['node_modules', 'packages/a/node_modules', 'vendor/bundle'];
    expect(last('workspace.ready').workspace.copied).toEqual(copied);
    for (const link of ['relative', 'absolute']) {
      expect(realpathSync(join(agent.dir, 'node_modules', link))).toBe(
        join(agent.dir, 'packages/a'),
      );
    }
    expect(agent.read('node_modules/sibling/index.js')).toBe('sibling');
    expect(statSync(join(agent.dir, 'node_modules/x/index.js')).nlink).toBe(1);
  });

  test('of Python no longer lead to the checkout', async () => {
    const { user, start } = scene({ 'src/app.py': '' });
    const site = 'env/lib/python3.12/site-packages';
    user.write({
      'env/.gitignore': '*\n',
      'env/pyvenv.cfg': 'home = /usr/bin\n',
      'env/bin/tool': `#!${user.dir}/env/bin/python\nimport app\n`,
      [`${site}/app.pth`]: lines(`${user.dir}/src`, `${user.dir}-other/src`),
      [`${site}/__editable___app_finder.py`]: `MAPPING = {'app': '${user.dir}/src'}\n`,
    });
    chmodSync(join(user.dir, 'env/bin/tool'), 0o755);
    symlinkSync('/bin/echo', join(user.dir, 'env/bin/python'));

    const { agent, workspace } = await start({ home: join(user.dir, '../covey home') });
    expect(agent.read(`${site}/app.pth`)).toBe(lines(`${agent.dir}/src`, `${user.dir}-other/src`));
    expect(agent.read(`${site}/__editable___app_finder.py`)).toContain(`'${agent.dir}/src'`);
    expect(agent.read('env/bin/tool')).toContain(`${agent.dir}/env/bin/python`);
    expect(readlinkSync(join(agent.dir, 'env/bin/python'))).toBe('/bin/echo');
    expect((await workspace().check(['env/bin/tool ran'], never))[0].output.text).toBe(
      'env/bin/tool ran\n',
    );
  });

  test('that git does not ignore are nobody’s changes, unlike tracked fixtures', async () => {
    const { user, start } = scene({ 'fixture/node_modules/a': 'a\n' });
    user.write({ 'node_modules/x/index.js': 'x' });
    const { agent, last, save, branch, accept } = await start();
    expect(last('workspace.ready').workspace).toMatchObject({
      uncommittedFiles: 0,
      copied: ['node_modules'],
    });

    agent.commit('All', {
      'node_modules/y/index.js': 'y',
      'app/node_modules/z': 'z',
      'fixture/node_modules/b': 'b\n',
    });
    expect(pathsOf(await save())).toEqual(['fixture/node_modules/b']);
    expect(user.git('log', '--format=', '--name-only', `main..${branch}`)).toBe(
      'fixture/node_modules/b',
    );
    await accept();
    expect(user.git('status', '--short')).toBe('?? node_modules/');
  });

  test('and Covey’s own folder, when it is inside the repository, are not the user’s changes', async () => {
    const { user, start } = scene({ a: 'a\n' });
    mkdirSync(join(user.dir, 'state'));
    user.write({ 'state/credentials.json': 'secret' });
    const { last } = await start({ home: join(user.dir, 'state') });
    expect(last('workspace.ready').workspace.uncommittedFiles).toBe(0);
  });
});

describe('checks', () => {
  test('run in order with no input, up to the first failure', async () => {
    const { workspace, events } = await scene({ a: 'a\n' }).start();
    const commands = ['cat; echo 1; echo 2 > /dev/stderr; echo 3', 'exit 7', 'echo never'];
    expect(await workspace().check(commands, never)).toMatchObject([
      { exitCode: 0, output: { text: '1\n2\n3\n' } },
      { exitCode: 7 },
    ]);
    const kinds = events.filter((event) => event.purpose === 'check').map((event) => event.type);
    expect(kinds).toEqual([
      'command.started',
      'command.finished',
      'command.started',
      'command.finished',
    ]);
  });

  test('leave no change behind', async () => {
    const { agent, workspace, save } = await scene({ a: 'a\n', b: 'b\n', c: 'c\n' }).start();
    agent.write({ a: 'fixed\n' });
    await workspace().check(['echo x >> a; echo x >> b; rm c; mkdir out; touch out/report'], never);
    expect(pathsOf(await save())).toEqual(['a']);
    expect(agent.read('a')).toBe('fixed\n');
  });

  test('do not wait for a child that holds the output, in their group or outside it', async () => {
    const { agent, workspace } = await scene({ '.gitignore': 'pid\n' }).start();
    const detach = `const c = child_process.spawn('sleep', ['999'], { detached: true, stdio: 'inherit' }); c.unref(); fs.writeFileSync('pid', '' + c.pid)`;
    const results = await workspace().check(
      ['sleep 999 & echo one', `"${process.execPath}" -e "${detach}"; echo two`],
      never,
    );
    process.kill(Number(agent.read('pid')));
    expect(results.map((result) => result.output.text)).toEqual(['one\n', 'two\n']);
  });

  test('are ended on abort, even when they ignore SIGTERM', async () => {
    const { agent, workspace, last, save } = await scene({ a: 'a\n' }).start();
    const abort = new AbortController();
    const checking = workspace().check(
      ['trap "" TERM; touch begun; sleep 999', 'echo never'],
      abort.signal,
    );
    await until(() => existsSync(join(agent.dir, 'begun')));
    abort.abort(new Error('Stopped'));
    await expect(checking).rejects.toThrow('Stopped');
    expect(last('command.finished').result.exitCode).toBeNull();
    expect((await save()).fileCount).toBe(0);
  });
});
