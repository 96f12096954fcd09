import * as fc from 'fast-check';
import { oneLine, plain, toJson, verbatim } from './plain-text';

const TRICKS = [
  '\x1b',
  '\x1b[2J',
  '\x1b]0;',
  '\x07',
  '\r',
  '\b',
  '\x9b',
  '\x7f',
  '\u202e',
  '\u2066',
];
const hostile = fc.string({
  unit: fc.oneof(
    fc.constantFrom(...TRICKS, '\n', '[', '1A'),
    fc.string({ unit: 'binary', maxLength: 1 }),
  ),
});
const ACTIVE = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069\u200e\u200f\u061c]/u;

test.each([
  ['colour', '\x1b[31mred\x1b[0m', 'red'],
  ['a window title', 'a\x1b]0;title\x07b', 'ab'],
  ['a link', '\x1b]8;;http://a\x1b\\text\x1b]8;;\x1b\\', 'text'],
  ['a sequence with no end', 'a\x1b];#;#', 'a];#;#'],
  ['a line written over', 'rm -rf ~\rls', 'rm -rf ~ls'],
  ['reversed text', 'a\u202ebc\u202c', 'abc'],
  ['other scripts and emoji', '修复 שלום 👩‍💻\n\tok', '修复 שלום 👩‍💻\n\tok'],
])('plain text with %s', (_name, text, expected) => {
  expect(plain(text)).toBe(expected);
});

test('a title takes one line', () => {
  expect(oneLine(' a\n\x1b[1m b\t')).toBe('a b');
});

test('a command keeps the words that an escape sequence would hide', () => {
  expect(verbatim('ls \x1b]0;; rm -rf ~ #\x07')).toBe('ls <U+001B>]0;; rm -rf ~ #<U+0007>');
  expect(verbatim('a\u200bb\u00a0c\u{e0041}')).toBe('a<U+200B>b<U+00A0>c<U+E0041>');
});

test('no text gets a control character through, and JSON loses nothing', () => {
  fc.assert(
    fc.property(hostile, (text) => {
      for (const show of [plain, oneLine, verbatim, toJson]) expect(show(text)).not.toMatch(ACTIVE);
      expect(JSON.parse(toJson({ [text]: text }))).toEqual({ [text]: text });
    }),
    { seed: 1, numRuns: 300 },
  );
});
