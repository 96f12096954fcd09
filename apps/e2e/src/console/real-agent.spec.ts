import { REAL_AGENTS, realAgentsEnv, ScriptedModel } from '@covey/testing';
import { ConsoleFixture, idInAddress, press, sees } from './console-fixture';

let model;
beforeAll(async () => {
  model = await ScriptedModel.start();
});
afterAll(() => model.stop());

const covey = new ConsoleFixture({
  machine: { env: (home) => realAgentsEnv({ home, modelUrl: model.url }) },
});

const source = (operator) =>
  `import { twice } from 'twice';\nexport const next = (n) => twice(n) ${operator} 1;\n`;

it('has Claude Code fix a failing test, dispatched and approved from the console', async () => {
  const repo = covey.stack.machine.repo({
    '.gitignore': 'node_modules\n',
    'package.json': JSON.stringify({ type: 'module', scripts: { test: 'node --test' } }),
    'next.js': source('-'),
    'next.test.js': `import assert from 'node:assert';\nimport { next } from './next.js';\nassert.equal(next(2), 5);\n`,
  });
  repo.write({
    'node_modules/twice/package.json': JSON.stringify({ name: 'twice', type: 'module' }),
    'node_modules/twice/index.js': 'export const twice = (n) => n * 2;\n',
  });
  const { claude } = REAL_AGENTS;
  const options = ['The code', 'The test'].map((label) => ({ label, description: 'Change it' }));
  const questions = [{ question: 'What is wrong?', header: 'Fault', multiSelect: false, options }];
  const { prompt } = model.script(
    'Fix the failing test',
    { call: 'AskUserQuestion', input: { questions } },
    claude.write('next.js', source('+')),
    claude.run('npm test'),
    { say: 'The sign was wrong.' },
  );

  const page = await covey.open('/jobs');
  await press(page, 'New job');
  await page.getByLabel('Task').fill(prompt);
  await page.getByLabel('Agent', { exact: true }).selectOption({ label: 'Claude Code' });
  await page.getByLabel('Folder', { exact: true }).fill(repo.dir);
  await page.getByLabel('Checks').fill('npm test');
  await press(page, 'Dispatch');

  await page.getByLabel('The code').check();
  await press(page, 'Answer');
  const approval = page.getByRole('region', { name: 'Approval needed' });
  await sees(approval, 'npm test');
  await approval.getByRole('button').first().click();
  await sees(page, 'The sign was wrong.');
  await sees(page, 'Job succeeded');
  expect(await page.getByText('What is wrong?').count()).toBe(1);
  await press(page, /^Changes/);
  await sees(page, '1 file changed by the agent');

  const job = await covey.stack.admin.client.getJob({ id: idInAddress(page) });
  expect(job).toMatchObject({ agent: 'claude', scripted: false, checks: [{ exitCode: 0 }] });
  expect(`${repo.git('show', `${job.branch}:next.js`)}\n`).toBe(source('+'));
  expect(repo.read('next.js')).toBe(source('-'));
}, 120_000);
