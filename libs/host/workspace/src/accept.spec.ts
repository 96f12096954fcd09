import { join } from 'node:path';
import { Repo } from '@covey/testing';
import { filesOf, numbered, scene, stateOf } from './scene.spec.fixture';

describe('accept', () => {
  test('fast-forwards, and gives the same answer again, also after discard', async () => {
    const { user, finished } = scene({ a: 'a\n' });
    const { accept, changes, workspace } = await finished({ a: 'fixed\n' });
    const expected = { branch: 'main', commit: changes.commit, uncommitted: [] };
    expect(await accept()).toEqual(expected);
    expect([user.read('a'), user.git('status', '--short')]).toEqual(['fixed\n', '']);

    await workspace().discard({ deleteBranch: false });
    user.commit('Later', { a: 'later\n' });
    expect(await accept()).toEqual(expected);
    expect(user.read('a')).toBe('later\n');
  });

  test('merges into a branch that has moved, following a rename', async () => {
    const { user, finished } = scene({ a: numbered() });
    const { accept, branch } = await finished({ a: numbered({ 2: 'fixed' }) });
    user.commit('Rename', { a: null, b: numbered({ 10: 'later' }) });
    await accept();
    expect(user.read('b')).toBe(numbered({ 2: 'fixed', 10: 'later' }));
    expect(user.git('status', '--short')).toBe('');
    expect(user.git('branch', '--merged')).toContain(branch);
  });

  test('leaves staged and unstaged work as it is, in the same file too', async () => {
    const { user, finished } = scene({ a: numbered() });
    user.write({ a: numbered({ 1: 'staged' }) });
    user.git('add', 'a');
    user.write({ a: numbered({ 1: 'staged', 7: 'unstaged' }), intended: 'x\n' });
    user.git('add', '--intent-to-add', 'intended');
    const { accept } = await finished({ a: numbered({ 1: 'staged', 6: 'fixed', 7: 'unstaged' }) });
    const status = user.git('status', '--short');

    expect((await accept()).uncommitted).toEqual([]);
    expect(user.git('show', 'HEAD:a')).toBe(numbered({ 6: 'fixed' }).trim());
    expect(user.git('show', ':a')).toBe(numbered({ 1: 'staged', 6: 'fixed' }).trim());
    expect(user.read('a')).toBe(numbered({ 1: 'staged', 6: 'fixed', 7: 'unstaged' }));
    expect(user.git('status', '--short')).toBe(status);
  });

  test('writes an entangled file but commits none of the user’s lines', async () => {
    const { user, finished } = scene({ a: 'a\n' });
    user.write({ draft: 'PRIVATE\n' });
    const { accept } = await finished({ a: 'fixed\n', draft: 'PRIVATE\nfixed\n' });
    expect((await accept()).uncommitted).toEqual(['draft']);
    expect(user.read('draft')).toBe('PRIVATE\nfixed\n');
    expect(user.git('status', '--short')).toBe('?? draft');
    expect(user.git('log', '--patch', 'main')).not.toContain('PRIVATE');
  });

  test.each([
    ['committed', ['commit', '-am', 'Mine'], { 5: 'mine', 6: 'fixed' }],
    ['stashed', ['stash'], { 6: 'fixed' }],
  ])('works when the user has since %s their changes', async (_, command, expected) => {
    const { user, finished } = scene({ a: numbered() });
    user.write({ a: numbered({ 5: 'mine' }) });
    const { accept } = await finished({ a: numbered({ 5: 'mine', 6: 'fixed' }) });
    user.git(...command);
    await accept();
    expect([user.read('a'), user.git('status', '--short')]).toEqual([numbered(expected), '']);
  });

  test('moves only the branch when it is no longer checked out', async () => {
    const { user, finished } = scene({ a: 'a\n' });
    const { accept } = await finished({ a: 'fixed\n' });
    user.commit('Later', { b: 'b\n' });
    user.git('switch', '-c', 'other');
    await accept();
    expect(user.git('show', 'main:a', 'main:b')).toBe('fixed\nb');
    expect([user.read('a'), user.git('status', '--short')]).toEqual(['a\n', '']);
  });

  test('updates the worktree that now has the branch', async () => {
    const { user, folder, finished } = scene({ a: 'a\n' });
    const linked = new Repo(join(folder, 'linked'));
    user.git('worktree', 'add', '-b', 'feature', linked.dir);
    const { accept } = await finished({ a: 'fixed\n' }, { dir: linked.dir });
    linked.git('switch', '--detach');
    user.git('switch', 'feature');
    expect((await accept()).branch).toBe('feature');
    expect([user.read('a'), user.git('status', '--short'), linked.read('a')]).toEqual([
      'fixed\n',
      '',
      'a\n',
    ]);
  });

  test('leaves on disk a file that the agent only stopped tracking', async () => {
    const { user, start } = scene({ '.env': 'KEY\n', 'old.env': 'old\n' });
    const { agent, save, accept } = await start();
    agent.write({ '.gitignore': '*.env\n', 'old.env': null });
    agent.git('rm', '--cached', '.env');
    await save();
    await accept();
    expect(filesOf(user)).toEqual({ '.env': 'KEY\n', '.gitignore': '*.env\n' });
    expect([user.git('ls-files'), user.git('status', '--short')]).toEqual(['.gitignore', '']);
  });

  test.each(['store', '.git'])('finds a checkout whose git folder is ../%s', async (name) => {
    const { user, folder, finished } = scene({ a: 'a\n' });
    user.git('init', '--separate-git-dir', join(folder, name));
    await (await finished({ a: 'fixed\n' })).accept();
    expect([user.read('a'), user.git('status', '--short')]).toEqual(['fixed\n', '']);
  });

  test('does not overwrite an ignored file in a checkout that is a submodule', async () => {
    const { user, folder, finished } = scene({ a: 'a\n' });
    const library = Repo.create(join(folder, 'library'), { '.gitignore': 'local\n' });
    user.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.dir, 'sub');
    user.write({ 'sub/local': 'mine\n' });
    const dir = join(user.dir, 'sub');
    const { accept } = await finished({ '.gitignore': '', local: 'theirs\n' }, { dir });
    await expect(accept()).rejects.toMatchObject({ code: 'merge_conflict' });
    expect(user.read('sub/local')).toBe('mine\n');
  });

  test('moves a detached HEAD', async () => {
    const { user, finished } = scene({ a: 'a\n' });
    user.git('switch', '--detach');
    const { accept } = await finished({ a: 'fixed\n' });
    expect(await accept()).toMatchObject({
      branch: null,
      commit: user.git('rev-parse', 'covey/job1'),
    });
    expect(user.git('show', 'HEAD:a', 'main:a')).toBe('fixed\na');
  });

  test('turns a file into a folder and back', async () => {
    const { user, finished } = scene({ x: 'file\n', 'y/z': 'inner\n' });
    await (
      await finished({ x: null, 'x/a': 'now inner\n', 'y/': null, y: 'now a file\n' })
    ).accept();
    expect(stateOf(user).files).toEqual({ 'x/a': 'now inner\n', y: 'now a file\n' });
    expect(user.git('status', '--short')).toBe('');
  });

  const ignore = { '.git/info/exclude': 'out\n' };
  test.each([
    ['a commit', 'a', (user) => user.commit('Mine', { a: 'mine\n' })],
    ['an uncommitted edit', 'a', (user) => user.write({ a: 'mine\n' })],
    ['a deletion', 'a', (user) => user.write({ a: null })],
    ['an untracked file', 'out/new', (user) => user.write({ 'out/new': 'mine\n' })],
    ['an untracked file where a folder goes', 'out', (user) => user.write({ out: 'mine\n' })],
    ['an ignored file', 'out/new', (user) => user.write({ ...ignore, 'out/new': 'mine\n' })],
    [
      'an ignored file where a folder goes',
      'out',
      (user) => user.write({ ...ignore, out: 'mine\n' }),
    ],
    ['an ignored folder', 'out/new/x', (user) => user.write({ ...ignore, 'out/new/x': 'mine\n' })],
    ...['--assume-unchanged', '--skip-worktree'].map((flag) => [
      `an edit under ${flag}`,
      'a',
      (user) => {
        user.git('update-index', flag, 'a');
        user.write({ a: 'mine\n' });
      },
    ]),
  ])('a conflict with %s changes nothing and names the file', async (_, path, interfere) => {
    const { user, finished } = scene({ a: 'a\n', b: 'b\n' });
    const { accept } = await finished({ a: 'fixed\n', b: 'fixed\n', 'out/new': 'new\n' });
    interfere(user);
    const before = stateOf(user);
    await expect(accept()).rejects.toMatchObject({
      code: 'merge_conflict',
      message: expect.stringContaining(`in ${path}.`),
    });
    expect(stateOf(user)).toEqual(before);
  });

  test('changes nothing while another git holds the index', async () => {
    const { user, finished } = scene({ a: 'a\n' });
    const { accept } = await finished({ a: 'fixed\n' });
    user.write({ '.git/index.lock': '' });
    const before = stateOf(user);
    await expect(accept()).rejects.toThrow('index.lock');
    expect(stateOf(user)).toEqual(before);
  });

  test('refuses a branch that is being rebased, or is gone', async () => {
    const { user, finished } = scene({ a: 'a\n' });
    const { accept } = await finished({ b: 'b\n' });
    user.commit('Later', { a: 'later\n' });
    expect(() => user.git('rebase', '--exec', 'false', 'HEAD~')).toThrow();
    await expect(accept()).rejects.toThrow('in the middle of a rebase');
    user.git('rebase', '--abort');
    user.git('branch', '-m', 'trunk');
    await expect(accept()).rejects.toThrow('no longer exists');
  });
});
