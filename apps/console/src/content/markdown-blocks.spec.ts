import * as fc from 'fast-check';
import { isTooDense, splitBlocks } from './markdown-blocks';

it.each([
  ['paragraphs', ['One\n\n', 'Two']],
  ['a fence with blank lines', ['```js\na\n\nb\n```\n\n', 'After']],
  ['a fence inside a longer one', ['````\n```\n\nb\n````\n\n', 'After']],
  ['a fence that is still open', ['Before\n\n', '~~~\na\n\nb']],
  ['a list item that goes on', ['- a\n\n  b\n\n', 'After']],
])('splits %s', (_name, blocks) => {
  expect(splitBlocks(blocks.join(''))).toEqual(blocks);
});

it('loses nothing, and changes only the last block as text is added', () => {
  const text = fc
    .array(fc.constantFrom('\n', '\n\n', '```', ' ', 'a'), { maxLength: 30, size: 'max' })
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(text, text, (start, more) => {
      const settled = splitBlocks(start).slice(0, -1);
      const grown = splitBlocks(start + more);
      expect(grown.join('')).toBe(start + more);
      expect(grown.slice(0, settled.length)).toEqual(settled);
    }),
    { seed: 7 },
  );
});

it.each([
  ['nested quotes', '>'.repeat(100), true],
  ['nested lists', '-  1. '.repeat(50), true],
  ['links that never close', '[a]('.repeat(20_000), true],
  ['the same in a fence', `Look:\n\`\`\`\n${'[a]('.repeat(20_000)}\n\`\`\``, false],
  [
    'a long report',
    'Some **bold** text, and a [link](https://example.com).\n\n'.repeat(4000),
    false,
  ],
  ['a long list', '- `src/my_file.ts`: **changed**\n'.repeat(500), false],
  ['a rule', '-'.repeat(200), false],
])('judges the density of %s', (_name, text, dense) => {
  expect(isTooDense(text)).toBe(dense);
});
