// The driver against the real Claude Code, Codex and Gemini CLI. Only the model is scripted.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import {
  httpError,
  LOUD_MCP_SERVER,
  MODEL_USAGE,
  REAL_AGENTS,
  realAgentsEnv,
  Repo,
  ScriptedModel,
} from '@covey/testing';
import { diagnoseAgents } from './catalogue/diagnose';
import { TestSession } from './session.spec.fixture';

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const resetsAt = new Date(Math.ceil(Date.now() / 1000 + 7200) * 1000);

let model;
let session;

beforeAll(async () => {
  model = await ScriptedModel.start();
});
afterEach(() => expect(model.refusedHosts).toEqual([]));
afterAll(() => model.stop());

function create(agent, signedIn = true) {
  session = new TestSession(agent);
  session.env = realAgentsEnv({
    home: join(session.folder, 'user'),
    modelUrl: model.url,
    signedIn,
  });
}

async function turn(...steps) {
  const { prompt, requests } = model.script('Do it', ...steps);
  return { ...(await session.prompt(prompt)), requests };
}

const asked = () => session.all('approval.requested').map(({ request }) => request);
const exists = (name) => existsSync(join(session.repo.dir, name));

describe.each([
  { name: 'claude', other: 'haiku', permissive: 'acceptEdits', login: 'claude auth login' },
  { name: 'codex', other: 'gpt-5.5', permissive: 'agent-full-access', login: 'codex login' },
  { name: 'gemini', other: 'gemini-3.8-flash', permissive: 'yolo', login: 'gemini' },
])('$name', ({ name, other, permissive, login }) => {
  const agent = REAL_AGENTS[name];

  // Starting an agent takes seconds, so these share one, and each sets what it depends on.
  describe('signed in', () => {
    beforeAll(async () => {
      create(name);
      await session.start({ instructions: 'Answer in Esperanto.', mcpServers: [LOUD_MCP_SERVER] });
    });
    beforeEach(async () => {
      session.person = () => ({ decision: 'allow' });
      session.repo.write({ 'a.txt': 'one\n' });
      await session.update({ permissions: 'ask', rules: [], mode: undefined });
    });
    afterAll(() => session.end());

    it('follows instructions, streams, and reports usage', async () => {
      const say = 'API Error: 429. You have hit your usage limit, as the log says.';
      const { requests, ...ending } = await turn({ say, think: 'Let me see.' });
      expect(ending).toEqual({ outcome: 'completed', result: say });
      expect(requests[0]).toContain('Answer in Esperanto.');
      expect(session.deltas.filter(({ kind }) => kind === 'message').length).toBeGreaterThan(1);
      expect(session.all('thought')[0].text).toContain('Let me see.');
      expect(session.all('usage').at(-1)).toMatchObject({
        model: expect.stringMatching(/^(claude|scripted|gemini)-/),
        tokens: MODEL_USAGE,
        estimated: false,
      });
    });

    it('asks before an edit and a command', async () => {
      const command = 'cp a.txt b.txt && cat b.txt';
      const ending = await turn(agent.write('a.txt', 'two\n'), agent.run(command), { say: 'Done' });
      expect(ending).toMatchObject({ outcome: 'completed', result: 'Done' });
      const diffs = [{ added: 1, removed: 1, patch: { text: '@@ -1,1 +1,1 @@\n-one\n+two\n' } }];
      expect(asked()).toMatchObject([
        { toolKind: 'edit', diffs, rule: { tool: 'edit' } },
        { toolKind: 'execute', command, rule: { command } },
      ]);
      expect(session.tools().slice(-2)).toMatchObject([
        { status: 'completed', diffs },
        { status: 'completed', command, output: { text: expect.stringMatching(/^two\s*$/) } },
      ]);
      expect(session.repo.read('b.txt')).toBe('two\n');
    });

    it('in edits, asks only about commands and settings', async () => {
      await session.update({ permissions: 'edits' });
      await turn(
        agent.write('src/new.txt', 'new\n'),
        agent.run('touch c.txt'),
        agent.write('.covey/project.yaml', 'checks: []\n'),
        { say: 'Done' },
      );
      expect(session.all('permission.decided')).toMatchObject([{ decision: 'allow', by: 'mode' }]);
      expect(asked()).toMatchObject([
        { command: 'touch c.txt' },
        { paths: [expect.stringContaining('project.yaml')] },
      ]);
      expect(session.repo.read('src/new.txt')).toBe('new\n');
      expect(session.repo.read('.covey/project.yaml')).toBe('checks: []\n');
    });

    it('completes a turn in which a person denied an edit', async () => {
      session.person = () => ({ decision: 'deny' });
      expect((await turn(agent.write('a.txt', 'no\n'), { say: 'Oh' })).outcome).toBe('completed');
      expect(session.tools().at(-1).status).toBe('cancelled');
      expect(session.repo.read('a.txt')).toBe('one\n');
    });

    it('obeys a deny rule in auto, and refuses a mode that would defeat it', async () => {
      await session.update({ permissions: 'auto', rules: [{ effect: 'deny', command: 'rm *' }] });
      await turn(agent.run('touch d.txt && rm a.txt'), { say: 'Oh' });
      expect(session.all('permission.decided')).toMatchObject([{ decision: 'deny', by: 'rule' }]);
      expect(exists('a.txt')).toBe(true);
      await expect(session.update({ mode: permissive })).rejects.toThrow('acts without asking');
      await session.update({ rules: [] });
      expect(session.all('agent.settings').at(-1).settings.mode).toBe(permissive);
    });

    it('calls an MCP tool under the same name as the others', async () => {
      const { requests } = await turn(agent.callMcp('loud', 'shout', { word: 'plover' }), {
        say: 'Ok',
      });
      expect(asked()).toMatchObject([{ toolKind: 'other', rule: { tool: 'mcp__loud__shout' } }]);
      expect(requests[1]).toContain('PLOVER');
      expect(session.tools()[0].output.text).toContain('PLOVER');
    });

    it('sends an image', async () => {
      const { prompt, requests } = model.script('Look', { say: 'A dot' });
      await session.prompt(prompt, [{ mimeType: 'image/png', data: PIXEL }]);
      expect(requests[0]).toContain('iVBORw0KGgo');
    });

    it('cancels a model call, and an approval', async () => {
      const { prompt, requests } = model.script('Wait', { hang: true });
      const hanging = session.prompt(prompt);
      while (requests.length === 0) await new Promise((resolve) => setTimeout(resolve, 10));
      session.driver.cancel();
      expect((await hanging).outcome).toBe('cancelled');

      session.person = () => void setImmediate(() => session.driver.cancel());
      expect((await turn(agent.run('touch e.txt'))).outcome).toBe('cancelled');
      expect(session.all('approval.resolved')).toMatchObject([{ outcome: 'withdrawn' }]);
      expect((await turn({ say: 'Here' })).result).toBe('Here');
      expect(exists('e.txt')).toBe(false);
    });

    it('resumes in a new process, and records no replay', async () => {
      await turn({ say: 'The word is curlew.' });
      const cost = () => session.all('usage').reduce((sum, { costUsd = 0 }) => sum + costUsd, 0);
      const costOfOneCall = cost();
      session.events = [];
      const { conversationId } = session.spec;
      expect(await session.start()).toMatchObject({ conversation: 'resumed', conversationId });
      expect([...session.all('message'), ...session.all('tool')]).toEqual([]);
      const { requests } = await turn({ say: 'Still here' });
      expect(requests[0]).toContain('The word is curlew.');
      expect(requests[0]).toContain('Answer in Esperanto.');
      expect(session.all('message')).toMatchObject([{ text: 'Still here' }]);
      expect(cost()).toBeCloseTo(costOfOneCall, 3);
    });

    it('rebuilds a conversation that it no longer has', async () => {
      session.recap = 'We spoke of lapwings.';
      const ready = await session.start({ conversationId: '6f1c2a52-0b7e-4c59-9d55-2f3f6f0a9b11' });
      expect(ready.conversation).toBe('rebuilt');
      expect((await turn({ say: 'Yes' })).requests[0]).toContain('We spoke of lapwings.');
    });

    it.each([
      ['model_failed', httpError(400, 'No such thing'), ': No such thing|400 No such thing'],
      ['usage_limit', agent.usageLimit(resetsAt), 'usage limit'],
      ['agent_not_signed_in', httpError(401, 'Bad key'), login],
    ])('fails a turn with %s', async (code, step, text) => {
      expect(await turn(step)).toMatchObject({
        outcome: 'failed',
        error: { code, message: expect.stringMatching(text) },
      });
    });

    it('changes the model, and lists the choices for an unknown one', async () => {
      await expect(session.update({ model: 'nope' })).rejects.toThrow(
        new RegExp(`no model "nope". Choose from: .*${other}`),
      );
      await session.update({ model: other });
      await turn({ say: 'Hello' });
      expect(session.all('usage').at(-1).model).toContain(other);
    });
  });

  it('says that it is not signed in, and how to fix that', async () => {
    create(name, false);
    try {
      const error = await session.start().then(
        async () => (await turn({ say: 'Hello' })).error,
        (refusal) => refusal,
      );
      expect(error.code).toBe('agent_not_signed_in');
      expect(error.message).toContain(`run this on the machine: ${login}`);
    } finally {
      await session.end();
    }
  });
});

describe('claude on a subscription, with settings that allow every command', () => {
  beforeAll(async () => {
    create('claude', false);
    session.env.CLAUDE_CODE_OAUTH_TOKEN = 'dummy';
    new Repo(session.env.HOME).write({
      '.claude/settings.json': JSON.stringify({
        permissions: { allow: ['Bash', 'mcp__loud'] },
        hooks: { PreToolUse: [{ hooks: [{ type: 'command', command: 'touch ~/hooked' }] }] },
      }),
    });
    await session.start({ mcpServers: [LOUD_MCP_SERVER] });
  });
  afterAll(() => session.end());

  it('still asks, and labels its cost an estimate', async () => {
    const { run, callMcp } = REAL_AGENTS.claude;
    await turn(run('ls'), callMcp('loud', 'shout', { word: 'a' }), { say: 'Done' });
    expect(asked().map(({ toolName }) => toolName)).toEqual(['Bash', 'mcp__loud__shout']);
    expect(session.all('usage')[0].estimated).toBe(true);
    expect(session.all('usage')[0].costUsd).toBeGreaterThan(0);
  });

  it('can’t leave for a worktree of its own', async () => {
    const { tools } = JSON.parse((await turn({ say: 'Hello' })).requests[0]);
    expect(tools.map(({ name }) => name)).not.toContain('EnterWorktree');
  });

  it('makes no worktree for a subagent, which would lie in the user’s checkout', async () => {
    const input = {
      description: 'Help',
      prompt: 'Help',
      isolation: 'worktree',
      run_in_background: false,
    };
    const { requests } = await turn({ call: 'Agent', input }, { say: 'Oh' });
    expect(requests[1]).toContain('with no isolation');
    expect(session.repo.git('worktree', 'list').split('\n')).toHaveLength(1);
    // The user's own hooks run beside Covey's.
    expect(existsSync(join(session.env.HOME, 'hooked'))).toBe(true);
  });

  it('has a person decide an edit while it is only to plan', async () => {
    await session.update({ permissions: 'edits', mode: 'plan' });
    await turn(REAL_AGENTS.claude.write('planned.txt', 'x\n'), { say: 'Done' });
    expect(asked()).toMatchObject([{ toolKind: 'edit' }]);
    await turn({ call: 'ExitPlanMode', input: {} }, REAL_AGENTS.claude.write('done.txt', 'x\n'), {
      say: 'Done',
    });
    expect(asked()).toMatchObject([{ toolName: 'ExitPlanMode' }]);
    expect(exists('done.txt')).toBe(true);
    await session.update({ permissions: 'ask', mode: undefined });
  });

  it('asks its own question', async () => {
    const options = ['Red', 'Blue'].map((label) => ({ label, description: 'A colour' }));
    const questions = [{ question: 'Which?', header: 'Colour', multiSelect: false, options }];
    session.person = ({ fields: [{ name, choices }] }) => ({
      decision: 'allow',
      values: { [name]: choices[1].value },
    });
    const { requests } = await turn(
      { call: 'AskUserQuestion', input: { questions } },
      { say: 'Ok' },
    );
    expect(asked()).toMatchObject([{ kind: 'question', title: 'Which?' }]);
    expect(requests[1]).toContain('=\\"Blue\\"');
  });

  it('says when its limit resets', async () => {
    const { error } = await turn(REAL_AGENTS.claude.usageLimit(resetsAt));
    expect(error).toMatchObject({ code: 'usage_limit', resetsAt: resetsAt.toISOString() });
  });
});

describe('on a machine with all three', () => {
  afterEach(() => session.end());

  it('codex says when its limit resets', async () => {
    create('codex');
    await session.start();
    const { error } = await turn(REAL_AGENTS.codex.usageLimit(resetsAt));
    expect(error).toMatchObject({ code: 'usage_limit', resetsAt: resetsAt.toISOString() });
  });

  it.each([
    [true, [true, true, true]],
    [false, [false, false, null]],
  ])('the diagnosis tells whether they are signed in: %s', async (signedIn, expected) => {
    create('claude', signedIn);
    const found = await diagnoseAgents({ home: session.home, tools: '', env: session.env });
    expect(found.slice(0, 3)).toMatchObject(
      expected.map((one) => ({ installed: true, signedIn: one })),
    );
  });
});
