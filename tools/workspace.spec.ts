import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

const root = dirname(import.meta.dirname);
const readJson = (name) => JSON.parse(readFileSync(join(root, name), 'utf8'));

function run(program, args, input) {
  const running = promisify(execFile)(join(root, 'node_modules/.bin', program), args, {
    cwd: root,
  });
  running.child.stdin.end(input);
  return running;
}

test('lint refuses an import that crosses a boundary, and only that', async () => {
  await run('nx', ['show', 'projects']);
  const failure = await run(
    'eslint',
    ['--format=json', '--stdin', '--stdin-filename=libs/embedded/src/example.spec.ts'],
    `export { CoveyError } from '@covey/contracts';\nexport { homePaths } from '@covey/host/machine';\n`,
  ).catch((error) => error);

  expect(JSON.parse(failure.stdout)[0].messages).toMatchObject([
    { ruleId: '@nx/enforce-module-boundaries', line: 2, severity: 2 },
  ]);
}, 180_000);

test('no dependency may run an install script', () => {
  const withScripts = Object.entries(readJson('package-lock.json').packages)
    .filter(([path, { hasInstallScript }]) => path && hasInstallScript)
    .map(([path]) => path.split('node_modules/').at(-1));

  expect(readJson('package.json').allowScripts).toEqual(
    Object.fromEntries(withScripts.map((name) => [name, false])),
  );
});
