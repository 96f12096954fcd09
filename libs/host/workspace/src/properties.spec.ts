import * as fc from 'fast-check';
import { combine } from './hunks';
import { filesOf, numbered, pathsOf, scene, stateOf } from './scene.spec.fixture';

const TRACKED = ['a', 'src/b c', '文'];
const edits = (maxLength) =>
  fc.array(
    fc.record({
      path: fc.constantFrom(...TRACKED, 'new'),
      action: fc.constantFrom('replace', 'replace', 'insert', 'insert', 'drop', 'delete'),
      line: fc.nat(11),
      staged: fc.boolean(),
    }),
    { maxLength },
  );

/** Every line that it writes is unique, and starts with the author's name. */
function apply(repo, author, list) {
  for (const [index, { path, action, line, staged }] of list.entries()) {
    const content = filesOf(repo)[path]?.split(/(?<=\n)/) ?? [];
    const written = action === 'drop' ? [] : [`${author} ${index}\n`];
    content.splice(line, action === 'insert' ? 0 : 1, ...written);
    repo.write({ [path]: action === 'delete' ? null : content.join('') });
    if (staged) repo.git('update-index', '--add', '--remove', path);
  }
}

const linesBy = (author, files) =>
  Object.values(files)
    .join('')
    .split('\n')
    .filter((line) => line.startsWith(author))
    .sort();

test('whatever the user and the agent edit, their work is kept apart', async () => {
  const seen = new Set();
  const property = fc.asyncProperty(
    edits(3),
    edits(4),
    edits(2),
    fc.boolean(),
    async (early, work, late, commits) => {
      const original = TRACKED.map((path) => [path, numbered().replaceAll('line', `in ${path}`)]);
      const { user, start } = scene(Object.fromEntries(original));
      apply(user, 'USER early', early);
      const before = stateOf(user);
      const { agent, save, accept, branch } = await start();
      expect(filesOf(agent)).toEqual(before.files);

      apply(agent, 'AGENT', work);
      if (commits) agent.commit('By the agent');
      const result = filesOf(agent);
      const changes = await save();
      expect(stateOf(user)).toEqual(before);
      const changed = [...TRACKED, 'new'].filter((path) => before.files[path] !== result[path]);
      expect(pathsOf(changes).sort()).toEqual(changed.sort());
      expect(changes.diff.text).not.toMatch(/^\+USER/m);
      const history = user.git('log', '--patch', branch);
      for (const line of linesBy('AGENT', result)) expect(history).toContain(`+${line}`);
      if (changes.entangled.length === 0) expect(history).not.toContain('USER');
      else seen.add('entangled');

      apply(user, 'USER late', late);
      const waiting = stateOf(user);
      const outcome = await accept().catch((error) => error);
      if (outcome instanceof Error) {
        seen.add('conflict');
        expect(outcome.code).toBe('merge_conflict');
        expect(stateOf(user)).toEqual(waiting);
        return;
      }
      seen.add('accepted');
      const after = filesOf(user);
      if (late.length === 0) expect(after).toEqual(result);
      expect(linesBy('AGENT', after)).toEqual(linesBy('AGENT', result));
      expect(linesBy('USER late', after)).toEqual(linesBy('USER late', waiting.files));
      expect(user.git('log', '--patch', 'main')).not.toContain('USER');
      const pending = user.git(
        'diff',
        'HEAD',
        '--',
        '.',
        ...outcome.uncommitted.map((path) => `:!${path}`),
      );
      expect(pending).not.toMatch(/^[+-]AGENT/m);
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 30 });
  expect([...seen].sort()).toEqual(['accepted', 'conflict', 'entangled']);
}, 180_000);

test('a restored last line with no newline is not joined to a line added after it', () => {
  const added = { start: 1, end: 1, lines: ['b\n'] };
  const restored = { start: 0, end: 1, lines: ['a'] };
  expect(combine(['a\n'], [added], [restored])).toEqual({ text: 'a\nb\n', collided: false });
});
