import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Repo } from '@covey/testing';
import { inspectFolder } from './index';
import { filesOf, never, pathsOf, scene, stateOf } from './scene.spec.fixture';

describe('the starting point', () => {
  test('is a worktree on a branch of its own, from the commit pinned at reserve', async () => {
    const { user, job } = scene({ 'a.txt': 'a\n' });
    const base = user.git('rev-parse', 'HEAD');
    const { workspace, agent, branch, last } = job();
    await workspace().reserve();
    user.commit('Later', { 'b.txt': 'b\n' });
    await workspace().prepare(never);

    expect(filesOf(agent)).toEqual({ 'a.txt': 'a\n' });
    expect(agent.git('status', '--short', '--branch')).toBe(`## ${branch}`);
    expect(last('workspace.ready').workspace).toEqual({
      kind: 'worktree',
      path: agent.dir,
      branch,
      baseCommit: base,
      baseBranch: 'main',
      uncommittedFiles: 0,
      copied: [],
    });
  });

  test('holds staged, unstaged and untracked changes, and the checkout is untouched', async () => {
    const { user, finished } = scene({ a: 'a\n', b: 'b\n', c: 'c\n', '.gitignore': '*.log\n' });
    user.write({ a: 'stashed\n' });
    user.git('stash');
    user.write({ a: 'staged\n', 'x.log': 'ignored\n' });
    user.git('add', 'a');
    user.write({ b: 'unstaged\n', c: null, 'new/[d].txt': 'untracked\n' });
    const before = stateOf(user);

    const { agent, last, changes, branch } = await finished({ fix: 'fix\n' });

    const { 'x.log': _, ...visible } = before.files;
    expect(filesOf(agent)).toEqual({ ...visible, fix: 'fix\n' });
    expect(last('workspace.ready').workspace.uncommittedFiles).toBe(4);
    expect(pathsOf(changes)).toEqual(['fix']);
    expect(user.git('diff', '--name-only', 'main', branch)).toBe('fix');
    expect(stateOf(user)).toEqual(before);
  });

  test('keeps the subfolder, as the same folder that the agent was started in', async () => {
    const { user, job } = scene({ 'apps/web/a': 'a\n', b: 'b\n' });
    const { workspace, agent } = job({ dir: join(user.dir, 'apps/web') });
    const { cwd } = await workspace().reserve();
    const { ino } = statSync(cwd);
    await workspace().prepare(never);

    expect(cwd).toBe(join(agent.dir, 'apps/web'));
    expect(statSync(cwd).ino).toBe(ino);
    const [result] = await workspace().check(['ls'], never);
    expect(result.output.text).toBe('a\n');
  });

  test('works with no commit and no identity, through to accepting', async () => {
    const { user, finished } = scene();
    user.write({ mine: 'mine\n' });
    const { last, accept, workspace } = await finished({ fix: 'fix\n' });
    expect(last('workspace.ready').workspace).toMatchObject({
      baseCommit: null,
      baseBranch: 'main',
    });

    await accept();
    await workspace().discard({ deleteBranch: false });
    expect(user.git('log', '--format=%an: %s', '--name-only')).toBe('Covey: -Fix it\n\nfix');
    expect(user.git('status', '--short')).toBe('?? mine');
  });

  test('commits as the user, runs no hook and signs nothing', async () => {
    const { user, folder, finished } = scene({ a: 'a\n' });
    const mark = join(folder, 'hook-ran');
    for (const hook of [
      'post-checkout',
      'pre-commit',
      'reference-transaction',
      'post-index-change',
    ]) {
      user.write({ [`.git/hooks/${hook}`]: `#!/bin/sh\ntouch '${mark}'\nexit 1\n` });
      chmodSync(join(user.dir, '.git/hooks', hook), 0o755);
    }
    const settings = {
      'commit.gpgSign': 'true',
      'gpg.program': 'false',
      'user.name': 'Ann',
      'user.email': 'a@example.com',
    };
    for (const setting of Object.entries(settings)) user.git('config', ...setting);

    const { accept, workspace } = await finished({ a: 'fixed\n' });
    await accept();
    await workspace().discard({ deleteBranch: true });
    expect(existsSync(mark)).toBe(false);
    expect(user.git('log', '-1', '--format=%an')).toBe('Ann');
  });

  test('leaves a merge in progress as it is', async () => {
    const { user, finished } = scene({ a: 'a\n' });
    user.git('switch', '-c', 'other');
    user.commit('Other', { a: 'other\n' });
    user.git('switch', 'main');
    user.commit('Main', { a: 'main\n' });
    expect(() => user.git('merge', 'other')).toThrow();
    const before = stateOf(user);

    const { agent, accept, changes } = await finished({ fix: 'fix\n' });
    expect(agent.read('a')).toContain('<<<<<<<');
    expect(pathsOf(changes)).toEqual(['fix']);
    await expect(accept()).rejects.toThrow('in the middle of a merge');
    expect(stateOf(user)).toEqual(before);
  });

  test('is not misled by inherited git variables, and hides them from the agent', async () => {
    const { env, folder, finished } = scene({ a: 'a\n' });
    const other = Repo.create(join(folder, 'other'), { z: 'z\n' });
    const before = stateOf(other);
    const inherited = { GIT_DIR: `${other.dir}/.git`, GIT_INDEX_FILE: `${other.dir}/.git/index` };
    const job = await finished({ a: 'fixed\n' }, { env: { ...env, ...inherited } });

    const [result] = await job.workspace().check(['git branch --show-current'], never);
    expect(result.output.text).toBe(`${job.branch}\n`);
    expect(job.env).toHaveProperty('GIT_DIR', undefined);
    expect(stateOf(other)).toEqual(before);
  });

  test('can be made for many jobs at once', async () => {
    const { user, finished } = scene({ a: 'a\n' });
    user.write({ a: 'mine\n' });
    const names = Array.from({ length: 8 }, (_, index) => `file${index}`);
    const jobs = await Promise.all(names.map((name) => finished({ [name]: name })));
    expect(jobs.flatMap(({ changes }) => pathsOf(changes))).toEqual(names);

    await Promise.all(jobs.map(({ accept }) => accept()));
    expect(user.git('ls-tree', '--name-only', 'main').split('\n')).toEqual(['a', ...names]);
    expect(user.git('status', '--short')).toBe(' M a');
  });

  test('has the submodules, from the checkout, and keeps what the agent changes in one', async () => {
    const { user, folder, start } = scene({ a: 'a\n' });
    const library = Repo.create(join(folder, 'library'), { lib: 'lib\n' });
    user.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.dir, 'deps/lib');
    user.commit('Add the library');
    library.write({ '.git': null });
    user.write({ 'deps/lib/mine': 'mine\n' });
    const module = new Repo(join(user.dir, 'deps/lib'));
    const before = [stateOf(user), stateOf(module)];

    const { agent, save, last, workspace, id } = await start();
    expect([agent.read('deps/lib/lib'), agent.read('deps/lib/mine')]).toEqual(['lib\n', 'mine\n']);
    const [push] = await workspace().check(
      ['git -C deps/lib push origin HEAD:refs/heads/x'],
      never,
    );
    expect(push.output.text).toContain('uncommitted-work');
    agent.write({ a: 'fixed\n', 'deps/lib/lib': 'patched\n' });
    expect(pathsOf(await save())).toEqual(['a']);
    expect(last('notice').text).toContain('submodule deps/lib');

    await workspace().discard({ deleteBranch: false });
    expect(module.git('show', `refs/covey/${id}/checkpoint:lib`)).toBe('patched');
    expect(module.git('worktree', 'list').split('\n')).toHaveLength(1);
    expect([stateOf(user), stateOf(module)]).toEqual(before);
    await workspace().prepare(never);
    expect(agent.read('deps/lib/lib')).toBe('patched\n');
  });

  test('lets set-up update a shallow submodule, and leaves the user’s copy as it is', async () => {
    const { user, folder, start } = scene({
      '.covey/project.yaml': 'setup: git submodule sync && git submodule update --init --recursive',
    });
    const library = Repo.create(join(folder, 'library'), { lib: 'old\n' });
    library.commit('Release', { lib: 'lib\n' });
    library.git('tag', 'v1');
    const url = `file://${library.dir}`;
    user.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '--depth=1', url, 'lib');
    user.commit('Add the library');
    const config = user.read('.git/modules/lib/config');

    const { agent, workspace, id } = await start();
    const module = new Repo(join(agent.dir, 'lib'));
    expect(module.git('describe', '--tags')).toBe('v1');
    expect(module.git('remote', 'get-url', 'origin')).toBe(url);
    module.commit('Patch', { lib: 'patched\n' });
    await workspace().discard({ deleteBranch: false });
    expect(user.read('.git/modules/lib/config')).toBe(config);
    expect(user.git('status', '--short')).toBe('');
    expect(user.git('-C', 'lib', 'show', `refs/covey/${id}/checkpoint:lib`)).toBe('patched');
  });

  test('of a sparse checkout does not take the absent files for deleted', async () => {
    const { user, finished } = scene({ 'in/a': 'a\n', 'in/b': 'b\n', 'out/c': 'c\n' });
    user.git('sparse-checkout', 'init', '--cone');
    user.git('sparse-checkout', 'set', 'in');
    user.write({ 'in/b': 'mine\n' });
    const { changes, accept } = await finished({ 'in/a': 'fixed\n' });
    expect(pathsOf(changes)).toEqual(['in/a']);
    await accept();
    expect(filesOf(user)).toEqual({ 'in/a': 'fixed\n', 'in/b': 'mine\n' });
    expect(user.git('status', '--short')).toBe(' M in/b');
  });

  test('converts line endings as the repository says', async () => {
    const { user, finished } = scene({ '.gitattributes': '* text eol=crlf', a: '1\r\n2\r\n' });
    user.write({ a: 'mine\r\n2\r\n' });
    await (await finished({ a: 'mine\r\nfixed\r\n' })).accept();
    expect(user.read('a')).toBe('mine\r\nfixed\r\n');
    expect(user.git('show', 'HEAD:a')).toBe('1\nfixed');
  });

  test('names a branch that is in the way', async () => {
    const { user, start } = scene({ a: 'a\n' });
    user.git('branch', 'covey');
    await expect(start()).rejects.toMatchObject({
      code: 'workspace_failed',
      message: expect.stringContaining('git branch -m covey'),
    });
    expect(user.git('worktree', 'list').split('\n')).toHaveLength(1);
  });
});

describe('pushing', () => {
  async function push(dirty, configure, ...args) {
    const { user, folder, env, start } = scene({ a: 'a\n' });
    const remote = join(folder, 'remote.git');
    user.git('init', '--bare', remote);
    user.git('remote', 'add', 'origin', remote);
    configure(user, remote);
    if (dirty) user.write({ a: 'mine\n' });
    const job = await start();
    const git = (cwd, ...rest) =>
      spawnSync('git', rest, { cwd, env: { ...env, ...job.env }, encoding: 'utf8' });
    const pushed = git(job.cwd, 'push', ...args.map((arg) => arg.replace('URL', remote)));
    const refs = new Repo(remote).git('for-each-ref');
    return { pushed, refs, git, job, remote, folder };
  }

  test.each([
    ['a remote', () => {}, 'origin'],
    ['an address', () => {}, 'URL'],
    ['a push address', (user, url) => user.git('config', 'remote.origin.pushurl', url), 'origin'],
    [
      'a rewritten address',
      (user, url) => user.git('config', `url.${url}.pushInsteadOf`, url),
      'origin',
    ],
  ])('to %s is refused while the worktree holds uncommitted work', async (_, configure, to) => {
    const { pushed, refs } = await push(true, configure, '--no-verify', to, 'HEAD');
    expect(pushed.stderr).toContain('uncommitted-work');
    expect(refs).toBe('');
  });

  test('from another repository still works, and so does fetching', async () => {
    const { git, job, remote, folder } = await push(true, () => {}, 'origin', 'HEAD');
    const other = Repo.create(join(folder, 'other'), { z: 'z\n' });
    expect(git(other.dir, 'push', remote, 'main').status).toBe(0);
    expect(git(job.cwd, 'fetch', 'origin').status).toBe(0);
  });

  test('works after a clean start', async () => {
    const { refs, job } = await push(false, () => {}, 'origin', 'HEAD');
    expect(refs).toContain(job.branch);
  });
});

describe('a job runs in place', () => {
  test('in a folder with no git, with the checks that it had at the start', async () => {
    const { folder, start } = scene();
    const plain = new Repo(join(folder, 'plain'));
    plain.write({ '.covey/project.yaml': 'checks: echo original' });
    const { cwd, events, workspace, accept } = await start({ dir: plain.dir });
    plain.write({ '.covey/project.yaml': 'checks: echo weakened' });

    expect(cwd).toBe(plain.dir);
    expect(events).toEqual([
      { type: 'workspace.ready', workspace: { kind: 'in_place', path: cwd } },
    ]);
    expect((await workspace().check(null, never))[0].output.text).toBe('original\n');
    await workspace().save();
    await workspace().discard({ deleteBranch: true });
    expect(await accept()).toEqual({ branch: null, commit: null, uncommitted: [] });
    expect(existsSync(plain.dir)).toBe(true);
  });

  test('in an ignored folder, but not in one that is merely new', async () => {
    const { user, start } = scene({ '.gitignore': 'scratch\n' });
    user.write({ 'scratch/deep/a': 'a\n', 'new/a': 'a\n' });
    const ignored = join(user.dir, 'scratch/deep');
    expect((await start({ dir: ignored })).cwd).toBe(ignored);
    expect((await start({ dir: join(user.dir, 'new') })).agent.read('new/a')).toBe('a\n');
  });

  test('in an untracked folder of a home kept in git, whose other files are never taken', async () => {
    const { userHome, start } = scene();
    const dotfiles = Repo.create(userHome);
    dotfiles.write({
      'vim/rc': 'rc\n',
      'vim/new': 'new\n',
      'notes/a': 'a\n',
      private: 'private\n',
    });
    dotfiles.git('add', 'vim/rc');
    dotfiles.git('commit', '-m', 'Start');

    expect((await start({ dir: join(userHome, 'notes') })).cwd).toBe(join(userHome, 'notes'));
    const inFolder = await start({ dir: join(userHome, 'vim') });
    expect(Object.keys(filesOf(inFolder.agent))).toEqual(['vim/new', 'vim/rc']);
    expect(Object.keys(filesOf((await start({ dir: userHome })).agent))).toEqual(['vim/rc']);
  });
});

describe('inspectFolder', () => {
  test('gives the main checkout for a subfolder of a linked worktree, and null with no git', async () => {
    const { user, folder, env } = scene({ 'src/a': 'a\n' });
    user.git('worktree', 'add', join(folder, 'linked'));
    mkdirSync(join(folder, 'plain'));
    expect(await inspectFolder(join(folder, 'linked/src'), env)).toEqual({
      repository: user.dir,
      remote: null,
    });
    expect(await inspectFolder(join(folder, 'plain'), env)).toEqual({
      repository: null,
      remote: null,
    });
  });

  test.each([
    ['https://ann:p@ss@example.com/a/b.git', 'https://example.com/a/b.git'],
    ['https://token@example.com/a/b?key=1', 'https://example.com/a/b'],
    ['ssh://git:secret@example.com:22/a/b', 'ssh://git@example.com:22/a/b'],
    ['git@example.com:a/b.git', 'git@example.com:a/b.git'],
  ])('reports the remote %s without credentials', async (url, expected) => {
    const { user, env } = scene();
    user.git('remote', 'add', 'fork', 'https://example.com/fork');
    user.git('remote', 'add', 'origin', url);
    expect((await inspectFolder(user.dir, env)).remote).toBe(expected);
  });
});
