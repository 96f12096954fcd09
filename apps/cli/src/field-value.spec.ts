import { fieldValue } from './field-value';

const choices = [
  { value: 'r', label: 'Red, dark' },
  { value: 'g', label: 'Green' },
  { value: 'one', label: '1' },
];
const field = (type) => ({ name: 'f', label: 'Field', type, required: true, choices });

test.each([
  ['text', ' as typed ', ' as typed '],
  ['number', '2.5', 2.5],
  ['boolean', 'No', false],
  ['boolean', 'y', true],
  ['choice', 'green', 'g'],
  ['choice', 'r', 'r'],
  ['choice', '2', 'g'],
  ['choice', '1', 'one'],
  ['choices', '2, r, Green', ['g', 'r']],
  ['choices', 'Red, dark', ['r']],
])('a %s field reads "%s"', (type, typed, value) => {
  expect(fieldValue(field(type), typed)).toEqual(value);
});

test.each([
  ['text', ' ', 'an answer'],
  ['number', 'two', 'a number'],
  ['boolean', 'maybe', 'yes or no'],
  ['choice', '0', 'one of these'],
  ['choices', '2,9', 'one of these'],
])('a %s field refuses "%s"', (type, typed, wanted) => {
  expect(() => fieldValue(field(type), typed)).toThrow(`"Field" needs ${wanted}`);
});
