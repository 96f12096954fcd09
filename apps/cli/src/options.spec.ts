import { dollars, seconds, wholeNumber } from './options';

test.each([
  ['90', 90],
  ['90s', 90],
  ['30m', 1800],
  ['1h30m', 5400],
  ['1.5h', 5400],
  ['2d', 172_800],
])('the time %s is %d seconds', (text, expected) => {
  expect(seconds(text)).toBe(expected);
});

test.each(['', '0', '-5m', '500ms', '1h30', '1,5h', 'soon'])('"%s" is no time', (text) => {
  expect(() => seconds(text)).toThrow('such as 90s');
});

test.each(['', '0', '-1', '1,50', '1e3', '5$'])('"%s" is no amount', (text) => {
  expect(() => dollars(text)).toThrow('such as 2.50');
});

test.each(['', '1.5', '-1', '2x'])('"%s" is no count', (text) => {
  expect(() => wholeNumber(text)).toThrow('whole number');
});
