import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import {
  httpError,
  program,
  REAL_AGENTS,
  realAgentsEnv,
  ScriptedModel,
  useStack,
} from '@covey/testing';

const FIXED = "import { plus } from 'arithmetic';\nexport const add = (a, b) => plus(a, b);\n";

let model;
beforeAll(async () => (model = await ScriptedModel.start()));
afterAll(() => model.stop());
const stack = useStack({
  machine: { env: (home) => realAgentsEnv({ home, modelUrl: model.url }) },
});

/** Its test fails, and can't run at all without the package that is installed but not committed. */
function brokenRepo() {
  const repo = stack.machine.repo({
    '.gitignore': 'node_modules/\nran.log\n',
    'package.json': JSON.stringify({ type: 'module', scripts: { test: 'node --test' } }),
    'add.js': FIXED.replace('plus(a, b)', 'plus(a, -b)'),
    'add.test.js':
      "import assert from 'node:assert';\nimport { add } from './add.js';\nassert.equal(add(2, 3), 5);\n",
  });
  repo.write({
    'node_modules/arithmetic/package.json': JSON.stringify({ type: 'module', main: 'index.js' }),
    'node_modules/arithmetic/index.js': 'export const plus = (a, b) => a + b;\n',
  });
  return repo;
}

const passes = (cwd) => {
  try {
    return Boolean(execFileSync(process.execPath, ['--test'], { cwd, env: {}, stdio: 'pipe' }));
  } catch {
    return false;
  }
};

/** `covey run`, with every request that it waits for allowed from elsewhere. */
async function coveyRun(agent, repo, prompt) {
  const [node, ...args] = program(
    'cli',
    'run',
    '--json',
    '--agent',
    agent,
    '--dir',
    repo.dir,
    '--verify',
    'npm test',
    prompt,
  );
  const cli = spawn(node, args, { env: stack.machine.env, stdio: ['ignore', 'pipe', 'pipe'] });
  const approved = [];
  const approveAll = async () => {
    for (const { id, status, request } of (await stack.admin.client.listApprovals()).items) {
      if (status !== 'pending') continue;
      await stack.admin.client.answerApproval({ id, decision: 'allow' });
      approved.push(request);
    }
  };
  let approving = Promise.resolve();
  const look = () => (approving = approving.then(approveAll));
  const stream = stack.admin.stream({ onConnection: look, onChange: look });
  const [stdout, progress, [code]] = await Promise.all([
    text(cli.stdout),
    text(cli.stderr),
    once(cli, 'exit'),
  ]);
  stream.close();
  await approving;
  return { code, progress, approved, job: JSON.parse(stdout) };
}

describe.each(Object.values(REAL_AGENTS))('$name', (agent) => {
  it('fixes a failing test through an approval, and the branch holds the fix', async () => {
    const repo = brokenRepo();
    expect(passes(repo.dir)).toBe(false);
    const { prompt, requests } = model.script(
      'Fix the failing test',
      agent.write('add.js', FIXED),
      agent.run('npm test | tee ran.log'),
      { say: 'The sign was wrong.' },
    );
    const { code, job, approved, progress } = await coveyRun(agent.name, repo, prompt);

    expect(job).toMatchObject({
      status: 'succeeded',
      result: 'The sign was wrong.',
      branch: `covey/${job.id}`,
    });
    expect(code).toBe(0);
    expect(approved).toMatchObject([{ command: expect.stringContaining('npm test') }]);
    expect(progress).toContain('The sign was wrong.');
    expect(requests.at(-1)).toMatch(/pass 1/);
    expect(repo.git('diff', '--name-only', 'main', job.branch)).toBe('add.js');
    expect(repo.git('status', '--porcelain')).toBe('');

    const { usage } = await stack.admin.client.acceptJob({ id: job.id });
    expect(passes(repo.dir)).toBe(true);
    expect(usage.tokens.output).toBeGreaterThan(0);
  }, 180_000);

  it('fails the job when the model answers 400', async () => {
    const { prompt } = model.script(
      'Fix the failing test',
      httpError(400, 'The request is malformed.'),
    );
    const { code, job } = await coveyRun(agent.name, brokenRepo(), prompt);

    expect(job).toMatchObject({
      status: 'failed',
      error: { code: 'model_failed', message: expect.stringContaining('malformed') },
    });
    expect(code).toBe(1);
  }, 180_000);
});
