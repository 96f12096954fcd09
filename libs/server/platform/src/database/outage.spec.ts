import { isDatabaseOutage } from './outage';

it.each([
  [true, 'Client has encountered a connection error and is not queryable', {}],
  [true, '', { code: 'ECONNREFUSED' }],
  [true, 'the database system is starting up', { cause: { originalCode: '57P03' } }],
  [true, 'Raw query failed. Code: `57P01`.', { code: 'P2010' }],
  [false, 'Raw query failed. Code: `23505`. Key (zip)=(08001) exists.', { code: 'P2010' }],
  [false, 'x is not a function', {}],
])('is %s for "%s" %j', (expected, message, fields) => {
  expect(isDatabaseOutage(Object.assign(new Error(message), fields))).toBe(expected);
});
