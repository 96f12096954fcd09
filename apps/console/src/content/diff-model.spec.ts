import { join } from 'node:path';
import { rmSync } from 'node:fs';
import { Repo, scratchFolder } from '@covey/testing';
import { createPatch } from 'diff';
import * as fc from 'fast-check';
import { diffFiles, diffRows } from './diff-model';

it('gives every row the number of its line in the old and the new file', () => {
  const lines = fc.array(fc.constantFrom('a', 'b', '', '-- c', '++ d', '@@ -1 +1 @@'), {
    maxLength: 30,
    size: 'max',
  });
  const file = (all) => all.map((line) => `${line}\n`).join('');
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const patch = createPatch('f', file(before), file(after), '', '', { context: 1 });
      const rows = diffRows(patch.slice(patch.indexOf('\n@@') + 1 || patch.length));
      for (const row of rows) {
        if (row.before) expect(before[row.before - 1]).toBe(row.text);
        if (row.after) expect(after[row.after - 1]).toBe(row.text);
      }
      const count = (kind) => rows.filter((row) => row.kind === kind).length;
      expect(count('added') - count('removed')).toBe(after.length - before.length);
    }),
    { seed: 7 },
  );
});

it('reads a preview that ends in the middle of a hunk', () => {
  expect(diffRows('@@ -7,90 +7,90 @@\n same\n-ol').slice(1)).toEqual([
    { kind: 'context', text: 'same', before: 7, after: 7 },
    { kind: 'removed', text: 'ol', before: 8 },
  ]);
});

it('lists the files of a real git diff', () => {
  const folder = scratchFolder();
  try {
    const repo = Repo.create(join(folder, 'repo'), {
      'gone.txt': 'bye\n',
      'old name.txt': 'moved\n',
      '购物 车.js': 'one\n',
    });
    repo.commit('Change', {
      'gone.txt': null,
      'old name.txt': null,
      'new name.txt': 'moved\n',
      'logo.png': new Uint8Array([0, 1, 2]),
      '购物 车.js': 'two\rdiff --git a/x b/x\ndiff --git a/y b/y\n',
    });
    expect(diffFiles(repo.git('diff', 'HEAD~'))).toMatchObject([
      { path: 'gone.txt', status: 'deleted', added: 0, removed: 1 },
      { path: 'logo.png', status: 'added', binary: true, hunks: '' },
      { path: 'new name.txt', from: 'old name.txt', status: 'renamed' },
      { path: '购物 车.js', status: 'modified', added: 2, removed: 1 },
    ]);
  } finally {
    rmSync(folder, { recursive: true });
  }
});
