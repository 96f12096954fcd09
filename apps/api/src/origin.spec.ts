import { checkOrigin } from './origin';

const check = (host, origin) => () =>
  checkOrigin({ host, origin }, new URL('https://covey.example'));

it.each([
  ['covey.example', undefined],
  ['covey.example:443', 'https://covey.example'],
  ['127.0.0.1:7470', 'https://covey.example'],
  ['localhost:9000', 'https://localhost:9000'],
  ['[::1]:7470', undefined],
])('admits %s from %s', (host, origin) => expect(check(host, origin)).not.toThrow());

it.each([
  ['rebound.example', undefined, /name/],
  ['localhost.rebound.example', undefined, /name/],
  [undefined, undefined, /name/],
  ['covey.example', 'https://other.example', /own pages/],
  ['covey.example', 'null', /own pages/],
  ['localhost:7470', 'https://localhost:3000', /own pages/],
])('refuses %s from %s', (host, origin, reason) => expect(check(host, origin)).toThrow(reason));
