import { createClient } from '@covey/client';
import { ROUTES } from '@covey/contracts';
import { eventually, script, useStack } from '@covey/testing';

const stack = useStack();
const SECRET = 'the-secret-plan';

let owner, teammate, stranger, machine, job, agentToken;
/** For each route that names an object, a call on one of the owner's. */
let calls;

beforeAll(async () => {
  await stack.admin.client.createTeam({ name: 'shop' });
  owner = await stack.addUser({ name: 'owner', team: 'shop' });
  teammate = await stack.addUser({ name: 'teammate', team: 'shop', role: 'admin' });
  stranger = await stack.addUser({ name: 'stranger' });
  machine = await stack.addMachine(owner);

  const steps = [{ echo: 'env' }, { output: 100_000 }, { run: `echo ${SECRET}` }];
  const dir = machine.repo(undefined, SECRET).dir;
  job = await owner.client.submitJob({
    agent: 'scripted',
    dir,
    prompt: `${SECRET}\n${script(steps)}`,
  });
  const approval = await owner.approval(job.sessionId);
  agentToken = JSON.parse((await owner.messages(job.sessionId))[0]).COVEY_TOKEN;
  const rule = { effect: 'allow', command: SECRET };
  const ids = {
    sessions: job.sessionId,
    jobs: job.id,
    approvals: approval.id,
    hosts: machine.id,
    projects: job.projectId,
    tokens: (await owner.client.listTokens()).items[0].id,
    teams: job.teamId,
    profiles: (await owner.client.saveProfile({ name: 'p', settings: { agent: 'scripted' } })).id,
  };
  const nested = {
    turnId: (await owner.event(job.sessionId, 'prompt')).turnId,
    blobId: (await owner.event(job.sessionId, 'tool', ({ output }) => output?.blobId)).output
      .blobId,
    ruleId: (await owner.client.addRule({ id: job.projectId, rule })).id,
    userId: owner.id,
  };
  const bodies = {
    sendPrompt: { text: 'Hi' },
    sendFeedback: { text: 'Hi' },
    answerApproval: { decision: 'allow' },
    setMember: { role: 'viewer' },
    addRule: { rule },
  };
  calls = Object.entries(ROUTES)
    .filter(([, { path }]) => path.includes(':'))
    .map(([name, { path }]) => {
      const kind = path.split('/')[1];
      const params = Object.entries(nested).filter(([param]) => path.includes(`:${param}`));
      return {
        name,
        kind,
        input: { id: ids[kind], ...Object.fromEntries(params), ...bodies[name] },
      };
    });
}, 120_000);

const outcomeOf = (client, { name, input }) =>
  client[name](input).then(
    () => 'allowed',
    ({ code }) => code,
  );

async function outcomes(client, routes) {
  const results = {};
  for (const call of routes) results[call.name] = await outcomeOf(client, call);
  return results;
}

const all = (routes, outcome) => Object.fromEntries(routes.map(({ name }) => [name, outcome]));

function watchOutcome(stream) {
  return new Promise((resolve) => {
    stream.watch(job.sessionId, 0, {
      onEvents: () => resolve('allowed'),
      onError: ({ code }) => resolve(code),
    });
  }).finally(() => stream.close());
}

it('lets the owner read all of it, so the refusals below are about access', async () => {
  const reads = calls.filter(({ name }) => ROUTES[name].method === 'GET');
  expect(await outcomes(owner.client, reads)).toEqual({
    ...all(reads, 'allowed'),
    getJobDiff: 'wrong_state',
  });
  expect(await watchOutcome(owner.stream())).toBe('allowed');
});

describe.each([
  ['a member of another team', () => stranger, []],
  ['the admin of the same team', () => teammate, ['teams', 'profiles']],
  ['an organization admin', () => stack.admin, ['teams', 'profiles']],
])('%s', (_name, user, theirsToo) => {
  it('gets 404 from every route that names the owner’s objects', async () => {
    const routes = calls.filter(({ kind }) => !theirsToo.includes(kind));
    expect(await outcomes(user().client, routes)).toEqual(all(routes, 'not_found'));
    expect(await watchOutcome(user().stream())).toBe('not_found');
  });

  it('finds nothing of the session in any list', async () => {
    for (const [name, { method, path }] of Object.entries(ROUTES)) {
      if (method !== 'GET' || path.includes(':')) continue;
      const answer = JSON.stringify(await user().client[name]());
      expect(answer).not.toContain(SECRET);
      // The audit log shows an admin that there was a session, and nothing that was said in it.
      if (name !== 'listAudit' || user() !== stack.admin)
        expect(answer).not.toContain(job.sessionId);
    }
    expect((await user().client.listApprovals({ sessionId: job.sessionId })).items).toEqual([]);
  });

  it('can’t start work on the owner’s machine, or wait on the owner’s job', async () => {
    const request = { agent: 'scripted', dir: '~', prompt: 'Hi' };
    const refused = { code: 'not_found' };
    await expect(
      user().client.startSession({ ...request, host: machine.id }),
    ).rejects.toMatchObject(refused);
    await expect(user().client.submitJob({ ...request, host: machine.id })).rejects.toMatchObject(
      refused,
    );
    await expect(
      user().client.submitJob({ ...request, dependsOn: [job.id] }),
    ).rejects.toMatchObject(refused);
  });
});

it('tells only the owner of changes', async () => {
  const heard = { owner: [], teammate: [] };
  const streams = [];
  for (const [name, user] of Object.entries({ owner, teammate })) {
    const stream = user.stream({ onChange: ({ id }) => heard[name].push(id) });
    streams.push(stream);
    await new Promise((done) => stream.watch('none', 0, { onEvents() {}, onError: done }));
  }
  await owner.client.updateSession({ id: job.sessionId, label: 'renamed' });
  await eventually('the notice', () => heard.owner.includes(job.sessionId));
  for (const stream of streams) stream.close();
  expect(heard.teammate).toEqual([]);
});

describe('every route', () => {
  const everyRoute = () =>
    Object.entries(ROUTES).map(([name, { access }]) => ({
      ...calls.find((call) => call.name === name),
      name,
      access,
    }));

  it('that is not public refuses a caller with no sign-in', async () => {
    const routes = everyRoute().filter(({ access }) => access !== 'public');
    expect(await outcomes(createClient({ url: stack.url }), routes)).toEqual(
      all(routes, 'unauthenticated'),
    );
    expect(await watchOutcome(owner.stream({ token: 'wrong' }))).toBe('unauthenticated');
  });

  it('for admins refuses a member', async () => {
    const routes = everyRoute().filter(({ access }) => access === 'admin');
    expect(await outcomes(teammate.client, routes)).toEqual(all(routes, 'forbidden'));
  });

  it('refuses an agent’s token, except to read its own session', async () => {
    const agent = createClient({ url: stack.url, token: agentToken });
    const routes = everyRoute().filter(({ access }) => access !== 'public');
    const reads = routes.filter(({ access }) => access === 'session');
    expect(await outcomes(agent, routes)).toEqual({
      ...all(routes, 'forbidden'),
      ...all(reads, 'allowed'),
    });

    const other = await owner.client.startSession({ agent: 'scripted', dir: '~' });
    await expect(agent.listEvents({ id: other.id })).rejects.toMatchObject({ code: 'not_found' });
    expect((await agent.listSessions()).items.map(({ id }) => id)).toEqual([job.sessionId]);
  });
});

describe('row-level security, with no service in front of it', () => {
  const as = (principal, ...statements) =>
    stack.sql('SET ROLE covey_app', `SET covey.principal = '${principal}'`, ...statements);
  const tables = async () =>
    await stack.sql(
      `SELECT tablename, rowsecurity FROM pg_tables WHERE schemaname = 'public' AND tablename !~ '^_'`,
    );

  it('covers every table, and shows nothing without an actor', async () => {
    for (const { tablename, rowsecurity } of await tables()) {
      expect([tablename, rowsecurity, await as('', `SELECT * FROM ${tablename}`)]).toEqual([
        tablename,
        true,
        [],
      ]);
    }
  });

  it('hides a session and its machine from a teammate, in every table', async () => {
    for (const { tablename } of await tables()) {
      const rows = JSON.stringify(await as(teammate.id, `SELECT t::text FROM ${tablename} t`));
      for (const trace of [SECRET, job.sessionId, machine.id]) expect(rows).not.toContain(trace);
    }
    expect(
      await as(owner.id, `SELECT id FROM sessions WHERE id = '${job.sessionId}'`),
    ).toHaveLength(1);
  });

  it('lets a grant to watch read a session and not change it', async () => {
    const { sessionId } = job;
    const grant = `INSERT INTO session_grants VALUES ('${sessionId}', '${stranger.id}', 'watch')`;
    await expect(as(stranger.id, grant)).rejects.toThrow(/row-level security/);
    await as(owner.id, grant);

    expect(
      await as(stranger.id, `SELECT seq FROM events WHERE "sessionId" = '${sessionId}' LIMIT 1`),
    ).toHaveLength(1);
    expect(await as(stranger.id, `UPDATE approvals SET status = 'allowed' RETURNING id`)).toEqual(
      [],
    );
    await expect(
      as(stranger.id, `INSERT INTO events VALUES ('${sessionId}', 0, now(), '{}', 2)`),
    ).rejects.toThrow(/row-level security/);
    await as(owner.id, 'DELETE FROM session_grants');
  });

  it('can’t be lifted by the application’s roles, nor the audit log rewritten', async () => {
    expect(await as(teammate.id, `UPDATE users SET admin = true RETURNING id`)).toEqual([]);
    for (const role of ['covey_app', 'covey_system']) {
      for (const statement of [
        'ALTER TABLE sessions DISABLE ROW LEVEL SECURITY',
        'DELETE FROM audit_entries',
        `UPDATE audit_entries SET action = ''`,
      ]) {
        await expect(stack.sql(`SET ROLE ${role}`, statement)).rejects.toThrow(
          /must be owner|permission denied/,
        );
      }
    }
  });
});
