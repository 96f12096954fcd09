import { chmodSync, existsSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { Repo } from '@covey/testing';
import { filesOf, never, numbered, pathsOf, scene } from './scene.spec.fixture';

const subjects = (repo, branch) => repo.git('log', '--format=%s', `main..${branch}`).split('\n');

describe('save', () => {
  test('describes each kind of change', async () => {
    const { finished, user } = scene({ old: numbered(), gone: 'gone\n', '改 a': 'a\n' });
    const edits = {
      old: null,
      moved: numbered(),
      gone: null,
      '改 a': 'b\nc\n',
      image: Buffer.from([0, 1]),
    };
    const { changes, branch } = await finished(edits);
    expect(changes).toMatchObject({
      commit: user.git('rev-parse', branch),
      fileCount: 4,
      added: 2,
      removed: 2,
    });
    expect(changes.files).toEqual([
      { path: 'gone', status: 'deleted', added: 0, removed: 1, binary: false },
      { path: 'image', status: 'added', added: 0, removed: 0, binary: true },
      { path: 'moved', status: 'renamed', from: 'old', added: 0, removed: 0, binary: false },
      { path: '改 a', status: 'modified', added: 2, removed: 1, binary: false },
    ]);
    expect(changes.diff.text).toBe(
      `${user.git('-c', 'core.quotePath=false', 'diff', 'main', branch)}\n`,
    );
  });

  test('keeps the agent’s commits after a clean start, and adds nothing when repeated', async () => {
    const { user, start } = scene({ a: 'a\n' });
    const { agent, save, branch } = await start();
    agent.commit('By the agent', { a: 'one\n' });
    agent.write({ b: 'two\n' });
    const { commit } = await save();
    expect((await save()).commit).toBe(commit);
    expect(subjects(user, branch)).toEqual(['-Fix it', 'By the agent']);
    expect(agent.git('status', '--short')).toBe('');
  });

  test('takes the user’s work out of what the agent committed, down to the next line', async () => {
    const { user, start } = scene({ a: numbered() });
    user.write({ a: numbered({ 5: 'PRIVATE' }), notes: 'PRIVATE\n' });
    const { agent, save, branch } = await start();
    agent.commit('Everything', { a: numbered({ 5: 'PRIVATE', 6: 'fixed' }) });
    chmodSync(join(agent.dir, 'a'), 0o755);

    expect(await save()).toMatchObject({ fileCount: 1, added: 1, entangled: [] });
    expect(user.git('show', `${branch}:a`)).toBe(numbered({ 6: 'fixed' }).trim());
    expect(user.git('ls-tree', branch)).toMatch(/^100755 /);
    expect(user.git('log', '--patch', '--branches')).not.toContain('PRIVATE');
  });

  test('puts entangled files in a marked commit of their own, with a warning', async () => {
    const { user, finished } = scene({ a: numbered(), b: 'b\n' });
    user.write({
      a: numbered({ 2: 'mine', 9: 'PRIVATE' }),
      draft: 'one\n',
      old: 'renamed by the agent\n',
    });
    const { changes, branch, last } = await finished({
      a: numbered({ 2: 'mine, fixed', 9: 'PRIVATE' }),
      b: 'fixed\n',
      draft: 'one\ntwo\n',
      old: null,
      renamed: 'renamed by the agent\n',
    });
    expect(changes.entangled).toEqual(['a', 'draft', 'renamed']);
    expect(subjects(user, branch)).toEqual(['[holds uncommitted work] -Fix it', '-Fix it']);
    expect(user.git('diff', '--name-only', 'main', `${branch}~`)).toBe('b');
    expect(user.git('show', `${branch}:a`)).toBe(numbered({ 2: 'mine, fixed' }).trim());
    expect(last('notice')).toMatchObject({
      level: 'warning',
      text: expect.stringContaining('a, draft'),
    });
  });

  test('does not take an ignored file that the user staged for one that the agent deleted', async () => {
    const { user, start } = scene({ '.gitignore': '*.log\n' });
    user.write({ 'kept.log': 'kept\n' });
    user.git('add', '--force', 'kept.log');
    const { agent, save } = await start();
    agent.git('reset');
    expect((await save()).fileCount).toBe(0);
  });

  test('warns when the agent has thrown the user’s uncommitted work away', async () => {
    const { user, start } = scene({ a: 'a\n' });
    user.write({ a: 'mine\n', notes: 'notes\n' });
    const { agent, save, last, id } = await start();
    agent.git('reset', '--hard');
    expect((await save()).entangled).toEqual(['a', 'notes']);
    expect(last('notice').text).toContain('undid your uncommitted changes to a, notes.');
    expect(user.git('show', `refs/covey/${id}/start:notes`)).toBe('notes');
  });

  test('takes the files of a repository that the agent created in a subfolder', async () => {
    const { start } = scene({ a: 'a\n' });
    const { agent, save } = await start();
    Repo.create(join(agent.dir, 'app'), { index: 'index\n' }).write({ more: 'more\n' });
    expect(pathsOf(await save())).toEqual(['app/index', 'app/more']);
  });

  test('takes those files after the agent has committed the folder, unlike a submodule’s', async () => {
    const { user, folder, start } = scene({ a: 'a\n' });
    const { agent, save, branch } = await start();
    Repo.create(join(agent.dir, 'app'), { index: 'index\n' });
    const library = Repo.create(join(folder, 'library'), { code: 'code\n' });
    agent.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.dir, 'lib');
    agent.commit('Add an app');
    expect(pathsOf(await save())).toEqual(['.gitmodules', 'app/index', 'lib']);
    expect(user.git('show', `${branch}:app/index`)).toBe('index');
  });

  test('takes no cache of Python’s or the Finder’s for work, though none is ignored', async () => {
    const { user, start } = scene({ 'a.py': 'a\n' });
    user.write({ '__pycache__/a.pyc': '\0one' });
    const { agent, save, accept, last } = await start();
    agent.commit('Fix', { 'a.py': 'fixed\n', '__pycache__/a.pyc': '\0two' });
    agent.write({ '.DS_Store': '\0' });
    user.write({ '__pycache__/a.pyc': '\0three' });
    expect(last('workspace.ready').workspace.uncommittedFiles).toBe(0);
    expect(pathsOf(await save())).toEqual(['a.py']);
    await accept();
    expect(user.git('ls-files')).toBe('a.py');
  });

  test.each([{ a: 'mine\n' }, { draft: 'mine\n' }])(
    'puts back the stash entry %j that the agent popped, but not one that the user dropped',
    async (mine) => {
      const { user, start } = scene({ a: 'a\n', b: 'b\n' });
      user.write({ b: 'unwanted\n' });
      user.git('stash');
      user.write(mine);
      user.git('stash', '--include-untracked', '--message', 'Mine');
      const entry = user.git('rev-parse', 'stash');
      const { agent, save, last } = await start();
      agent.write({ b: 'fixed\n' });
      agent.git('stash', 'pop');
      user.git('stash', 'drop');
      await save();
      expect(user.git('stash', 'list', '--format=%H %gs')).toBe(`${entry} On main: Mine`);
      expect(last('notice').text).toContain('"On main: Mine" from your stash');
    },
  );

  test('deletes the record and bundle of a job that was discarded long ago, and no other', async () => {
    const { user, home, folder, finished, start } = scene({ a: 'a\n' });
    const jobs = [await finished({ a: '1\n' }), await finished({ a: '2\n' })];
    const [old, recent] = jobs;
    for (const job of jobs) await job.workspace().discard({ deleteBranch: true });
    const unreviewed = await finished({ a: '3\n' });
    rmSync(unreviewed.root, { recursive: true });
    const inPlace = await start({ dir: folder });
    for (const { id } of [old, unreviewed, inPlace]) {
      utimesSync(join(home, 'workspaces', `${id}.json`), 1, 1);
    }
    await recent.workspace().save();
    const left = (name) => readdirSync(join(home, name)).sort();
    expect(left('workspaces')).toEqual([`${recent.id}.json`, `${unreviewed.id}.json`]);
    expect(left('checkpoints')).toEqual([`${recent.id}.bundle`]);
    expect(user.git('show', `refs/covey/${old.id}/checkpoint:a`)).toBe('1');
  });

  test('follows an agent that switched branch, or broke its .git', async () => {
    const { user, start } = scene({ a: 'a\n' });
    const { agent, save, branch } = await start();
    agent.git('switch', '-c', 'elsewhere');
    agent.commit('Elsewhere', { a: 'fixed\n' });
    agent.write({ '.git': null });
    await save();
    expect(subjects(user, branch)).toEqual(['Elsewhere']);
    expect(agent.git('branch', '--show-current')).toBe(branch);
  });

  test('undoes a rebase that stopped at a conflict, and keeps its files', async () => {
    const { user, start } = scene({ a: 'a\n' });
    const { agent, save, branch, id } = await start();
    agent.commit('One', { a: 'fixed\n' });
    agent.commit('Two', { b: 'b\n' });
    user.commit('Moved on', { a: 'theirs\n' });
    expect(() => agent.git('rebase', 'main')).toThrow();
    agent.write({ a: 'half resolved\n' });

    expect(pathsOf(await save())).toEqual(['a', 'b']);
    expect(subjects(user, branch)).toEqual(['Two', 'One']);
    expect(user.git('show', `refs/covey/${id}/checkpoint~:a`)).toBe('half resolved');
  });

  describe.each([
    ['clean', {}],
    ['dirty', { notes: 'PRIVATE\n' }],
  ])('after a %s start, keeps what the user committed on the branch', (_, mine) => {
    test.each(['in the worktree', 'elsewhere'])('%s', async (where) => {
      const { user, folder, finished } = scene({ a: numbered() });
      user.write(mine);
      const { agent, save, branch, workspace } = await finished({ a: numbered({ 1: 'first' }) });
      const place = where === 'elsewhere' ? new Repo(join(folder, 'other')) : agent;
      if (place !== agent) user.git('worktree', 'add', '--detach', place.dir, branch);
      place.write({ a: numbered({ 1: 'first', 6: 'by hand' }) });
      place.git('commit', '-m', 'By hand', 'a');
      user.git('update-ref', `refs/heads/${branch}`, place.git('rev-parse', 'HEAD'));

      await workspace().prepare(never);
      agent.write({ a: agent.read('a').replace('line 12', 'second') });
      await save();
      expect(subjects(user, branch)).toEqual(['-Fix it', 'By hand', '-Fix it']);
      expect(user.git('show', `${branch}:a`)).toBe(
        numbered({ 1: 'first', 6: 'by hand', 12: 'second' }).trim(),
      );
      expect(user.git('log', '--patch', branch)).not.toContain('PRIVATE');

      await workspace().discard({ deleteBranch: true });
      expect(subjects(user, branch)).toContain('By hand');
    });
  });

  test('does not move the branch under a checkout of the user’s', async () => {
    const { user, start } = scene({ a: 'a\n' });
    const { agent, save, branch } = await start();
    user.git('switch', '--ignore-other-worktrees', branch);
    agent.write({ a: 'fixed\n' });
    await expect(save()).rejects.toThrow('is checked out in');
    expect(user.git('status', '--short')).toBe('');
  });
});

describe('no work is lost', () => {
  test('discard saves uncommitted files to a ref and a thin bundle first', async () => {
    const { user, home, folder, start } = scene({ a: 'a\n' });
    const clone = new Repo(join(folder, 'clone'));
    user.git('clone', '.', clone.dir);
    const { agent, workspace, last, id, branch } = await start();
    agent.commit('Committed', { a: 'fixed\n' });
    agent.write({ draft: 'uncommitted\n', 'locked/file': '' });
    chmodSync(join(agent.dir, 'locked'), 0o555);
    await workspace().discard({ deleteBranch: true });
    await workspace().discard({ deleteBranch: true });

    const { checkpoint } = last('workspace.removed');
    const bundle = join(home, 'checkpoints', `${id}.bundle`);
    expect(user.git('show', `${checkpoint}:draft`)).toBe('uncommitted');
    expect(clone.git('bundle', 'verify', bundle)).toContain('requires');
    clone.git('fetch', bundle, checkpoint);
    expect(clone.git('show', 'FETCH_HEAD:draft', 'FETCH_HEAD:a')).toBe('uncommitted\nfixed');
    expect(existsSync(agent.dir)).toBe(false);
    expect(user.git('branch', '--list', branch)).toBe('');
    expect(user.git('worktree', 'list').split('\n')).toHaveLength(1);
  });

  test('discard leaves the files when the repository is gone', async () => {
    const { user, finished } = scene({ a: 'a\n' });
    const { agent, workspace } = await finished({ a: 'fixed\n' });
    user.write({ '.git': null });
    await expect(workspace().discard({ deleteBranch: false })).rejects.toThrow('no longer exists');
    expect(agent.read('a')).toBe('fixed\n');
  });

  test.each(['deleted', 'deleted and pruned', 'discarded'])(
    'a worktree that was %s is restored',
    async (how) => {
      const { user, finished } = scene({ a: 'a\n', '.gitignore': 'node_modules\n' });
      user.write({ notes: 'mine\n', 'node_modules/x/index.js': 'x' });
      const { agent, workspace, save, branch } = await finished({ a: 'fixed\n' });
      const before = filesOf(agent);
      if (how === 'discarded') await workspace().discard({ deleteBranch: true });
      else rmSync(agent.dir, { recursive: true });
      if (how.endsWith('pruned')) user.git('worktree', 'prune');

      await workspace().prepare(never);
      expect(filesOf(agent)).toEqual(before);
      expect(pathsOf(await save())).toEqual(['a']);
      expect(user.git('diff', '--name-only', 'main', branch)).toBe('a');
    },
  );

  test('a worktree that vanishes during a turn does not count as deleting every file', async () => {
    const { start } = scene({ a: 'a\n', b: 'b\n' });
    const { agent, save } = await start();
    agent.commit('Committed', { a: 'fixed\n' });
    rmSync(agent.dir, { recursive: true });
    expect((await save()).files).toMatchObject([{ path: 'a', status: 'modified' }]);
  });

  test('files survive when git has forgotten the worktree', async () => {
    const { user, start } = scene({ a: 'a\n' });
    const { agent, save, workspace } = await start();
    agent.write({ draft: 'draft\n' });
    user.write({ '.git/worktrees': null });
    await workspace().prepare(never);
    expect(pathsOf(await save())).toEqual(['draft']);
  });

  test('what a failed attempt left is saved before the worktree is made again', async () => {
    const { user, job } = scene({ '.covey/project.yaml': 'setup: echo left > left; exit 1' });
    const { agent, workspace, id, last } = job();
    await expect(workspace().prepare(never)).rejects.toMatchObject({ code: 'setup_failed' });
    await workspace().save();
    expect(last('workspace.saved')).toBeUndefined();

    user.write({ '.covey/project.yaml': 'setup: true' });
    await workspace().prepare(never);
    expect(existsSync(join(agent.dir, 'left'))).toBe(false);
    expect(user.git('show', `refs/covey/${id}/checkpoint:left`)).toBe('left');
  });
});
