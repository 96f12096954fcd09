import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { scratchFolder } from '@covey/testing';
import { AllowedFolders, expandHome } from './folders';
import { writeMachine } from './machine-config';

let root;
const at = (path) => `${root}/${path}`;

beforeAll(() => {
  root = scratchFolder();
  for (const folder of [
    'me/code/app/.git',
    'me/code/项目 @1',
    'me/code/..odd',
    'me/code-private',
    'me/covey/demo/sample',
    'elsewhere/secret',
  ]) {
    mkdirSync(at(folder), { recursive: true });
  }
  writeFileSync(at('me/code/file.txt'), '');
  symlinkSync(at('elsewhere/secret'), at('me/code/way-out'));
  symlinkSync(at('me/code/app'), at('me/code/alias'));
  symlinkSync(at('me/code'), at('way-in'));
});
afterAll(() => rmSync(root, { recursive: true }));

async function allowing(...folders) {
  const home = at('me/covey');
  const config = { url: 'http://127.0.0.1:1', hostId: 'h', name: 'test', maxJobs: 1 };
  await writeMachine(home, { ...config, folders: folders.map(at) });
  return AllowedFolders.load(home);
}

test.each([
  ['me/code', 'me/code', 'me/code'],
  ['me/code', 'me/code/项目 @1/', 'me/code/项目 @1'],
  ['me/code', 'me/code/..odd', 'me/code/..odd'],
  ['me/code', 'way-in/app', 'me/code/app'],
  ['way-in', 'me/code/alias', 'me/code/app'],
  ['me/covey/demo/sample', 'me/covey/demo/sample', 'me/covey/demo/sample'],
])('with %s allowed, %s is %s', async (allowed, dir, real) => {
  expect(await (await allowing(allowed)).resolve(at(dir))).toBe(at(real));
});

test.each([
  ['me/code', 'me'],
  ['me/code', 'me/code-private'],
  ['me/code', 'me/code/../code-private'],
  ['me/code', 'me/code/way-out'],
  ['me/code', 'me/code/way-out/..'],
  ['me/code', 'me/code/way-out/missing'],
  ['me/code', 'me/code/missing/../way-out'],
  ['me/code', 'elsewhere/missing'],
  ['me', 'me/covey'],
  ['me', 'me/covey/machine'],
  ['me/covey', 'me/covey/machine'],
  ['me/covey/demo/sample', 'me/covey/demo'],
])('with %s allowed, %s is refused', async (allowed, dir) => {
  await expect((await allowing(allowed)).resolve(at(dir))).rejects.toMatchObject({
    code: 'folder_not_allowed',
  });
});

test('a refusal names the allowed folders, and a command that can be pasted', async () => {
  const folders = await allowing('me/code', 'elsewhere');
  const refusal = folders.resolve(at("it's here"));
  await expect(refusal).rejects.toThrow(`Allowed folders: ${at('me/code')}, ${at('elsewhere')}.`);
  await expect(refusal).rejects.toThrow(`covey machine allow '${root}/it'\\''s here'`);
});

test.each([
  [() => at('me/code/missing'), 'folder_not_found'],
  [() => at('me/code/file.txt'), 'folder_not_found'],
  [() => 'code', 'invalid_request'],
  [() => at('me/code/a\0b'), 'invalid_request'],
])('bad path %# is told apart from a refusal', async (dir, code) => {
  await expect((await allowing('me/code')).resolve(dir())).rejects.toMatchObject({ code });
});

test('~ is the home folder only at the start of a path', () => {
  expect(['~', '~/a', '~a', '/~'].map(expandHome)).toEqual([
    homedir(),
    join(homedir(), 'a'),
    '~a',
    '/~',
  ]);
});

test('a listing shows only folders in which a session could run', async () => {
  const folders = await allowing('me', 'gone');
  const names = async (path) => (await folders.list(path)).items.map(({ name }) => name);
  expect(await names()).toEqual([at('me')]);
  expect(await names(at('me'))).toEqual(['code', 'code-private']);
  expect((await folders.list(at('me'))).parent).toBeNull();
  expect(await folders.list(at('way-in'))).toEqual({
    path: at('me/code'),
    parent: at('me'),
    items: [
      { name: 'alias', path: at('me/code/alias'), git: true },
      { name: 'app', path: at('me/code/app'), git: true },
      { name: '项目 @1', path: at('me/code/项目 @1'), git: false },
    ],
  });
  await expect(folders.list(root)).rejects.toMatchObject({ code: 'folder_not_allowed' });
});
