import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createClient } from '@covey/client';
import { eventually, isRunning, Repo, script, TestUser, useStack } from '@covey/testing';

const stack = useStack();

const post = (path, body, headers = {}) =>
  fetch(`${stack.url}/api/v1${path}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify(body),
  });

describe('a one-time link', () => {
  it('works once, even when two try at the same moment', async () => {
    const { token, url } = await stack.admin.client.createSignInLink();
    expect(url).toBe(`${stack.url}/sign-in#${token}`);
    const answers = await Promise.all([1, 2, 3].map(() => post('/auth/sign-in', { token })));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 401, 401]);
  });

  it('expires, and is no bearer token', async () => {
    const { token } = await stack.admin.client.createSignInLink();
    await expect(createClient({ url: stack.url, token }).getMe()).rejects.toMatchObject({
      code: 'unauthenticated',
    });
    await stack.sql(`UPDATE tokens SET "expiresAt" = now() WHERE kind = 'link'`);
    await expect(TestUser.login(stack.url, token)).rejects.toMatchObject({ code: 'link_expired' });
  });

  it('gives a cookie that scripts can’t read, other sites can’t use and signing out ends', async () => {
    const { token } = await stack.admin.client.createSignInLink();
    const setCookie = (await post('/auth/sign-in', { token })).headers.get('set-cookie');
    expect(setCookie).toMatch(/HttpOnly.*SameSite=Strict/);
    const cookie = setCookie.split(';')[0];

    expect((await post('/tokens', {}, { cookie, origin: 'http://127.0.0.1:3000' })).status).toBe(
      403,
    );
    expect((await post('/auth/sign-out', {}, { cookie, origin: stack.url })).status).toBe(204);
    expect((await post('/tokens', {}, { cookie, origin: stack.url })).status).toBe(401);
  });

  it('can be minted on the server for somebody who is locked out', async () => {
    const user = await stack.addUser({ name: 'locked out' });
    const { token } = await stack.adminCommand('sign-in-link', '--user', 'locked out');
    expect((await TestUser.login(stack.url, token)).id).toBe(user.id);
  });
});

describe('an API token', () => {
  it('is in neither the database nor the log', async () => {
    const { token } = await stack.admin.client.createToken();
    await createClient({ url: stack.url, token }).getMe();
    const stored = await stack.sql(
      'SELECT t::text FROM tokens t UNION ALL SELECT a::text FROM audit_entries a',
    );
    expect(JSON.stringify(stored) + stack.log).not.toContain(token.slice(-20));
  });

  it('expires', async () => {
    const { id, token } = await stack.admin.client.createToken({ expiresInDays: 1 });
    await stack.sql(
      `UPDATE tokens SET "expiresAt" = "expiresAt" - interval '1 day' WHERE id = '${id}'`,
    );
    await expect(createClient({ url: stack.url, token }).getMe()).rejects.toThrow(/expired/);
  });

  it('when revoked is refused, and its open sockets close', async () => {
    const { id, token } = await stack.admin.client.createToken({ name: 'ci' });
    const refused = Promise.withResolvers();
    const stream = stack.admin.stream({ token, onRefused: refused.resolve });
    await new Promise((done) => stream.watch('none', 0, { onEvents() {}, onError: done }));
    await stack.admin.client.revokeToken({ id });

    expect((await refused.promise).code).toBe('unauthenticated');
    await expect(createClient({ url: stack.url, token }).getMe()).rejects.toThrow(/revoked/);
  });
});

describe('a team', () => {
  it('is a new person’s own, unless the invitation names one', async () => {
    const user = await stack.addUser({ name: 'solo' });
    expect(await user.client.getMe()).toMatchObject({
      user: { admin: false },
      teams: [{ name: 'solo', role: 'admin' }],
    });
    expect((await user.client.listUsers()).items).toMatchObject([{ name: 'solo' }]);
  });

  it('gives its members what their role allows, and no more', async () => {
    const team = await stack.admin.client.createTeam({ name: 'web' });
    await expect(stack.admin.client.createTeam({ name: 'web' })).rejects.toMatchObject({
      code: 'already_exists',
    });
    const user = await stack.addUser({ name: 'newcomer', team: 'web', role: 'viewer' });
    const settings = { agent: 'claude' };
    const profile = await stack.admin.client.saveProfile({
      name: 'careful',
      team: 'web',
      settings,
    });
    const membership = { id: team.id, userId: user.id };
    const forbidden = { code: 'forbidden' };

    expect((await user.client.listProfiles()).items).toEqual([profile]);
    await expect(user.client.createProject({ name: 'site' })).rejects.toMatchObject(forbidden);
    await expect(
      user.client.submitJob({ agent: 'claude', dir: '~', prompt: 'Hi' }),
    ).rejects.toMatchObject(forbidden);
    await expect(user.client.setMember({ ...membership, role: 'admin' })).rejects.toMatchObject(
      forbidden,
    );

    await stack.admin.client.setMember({ ...membership, role: 'member' });
    const project = await user.client.createProject({ name: 'site' });
    const rule = { effect: 'allow', command: '*' };
    await expect(user.client.saveProfile({ name: 'careful', settings })).rejects.toMatchObject(
      forbidden,
    );
    await expect(
      user.client.addRule({ id: project.id, rule, scope: 'team' }),
    ).rejects.toMatchObject(forbidden);
    const mine = await user.client.addRule({ id: project.id, rule });
    expect((await stack.admin.client.listRules({ id: project.id })).items).toEqual([]);
    await user.client.removeRule({ id: project.id, ruleId: mine.id });
    await stack.admin.client.deleteProfile({ id: profile.id });

    await stack.admin.client.removeMember(membership);
    expect((await user.client.listProjects()).items).toEqual([]);
    expect((await stack.admin.client.listMembers({ id: team.id })).items).toMatchObject([
      { name: 'admin' },
    ]);
  });
});

describe('a machine', () => {
  it('is refused without the key that it enrolled', async () => {
    const impostor = await stack.addMachine(stack.admin, { name: 'impostor' });
    await impostor.nodeAgent.stop();
    const config = readFileSync(join(stack.machine.coveyHome, 'machine/config.json'), 'utf8');
    new Repo(impostor.coveyHome).write({ 'machine/config.json': config });
    await impostor.nodeAgent.start();

    expect(await impostor.nodeAgent.exited).toBe(78);
    await stack.admin.client.revokeHost({ id: impostor.id });
    await stack.machine.isOnline(true);
  });

  it('has its sessions ended though the API died while revoking it', async () => {
    const machine = await stack.addMachine(stack.admin, { name: 'half revoked' });
    const { id } = await stack.admin.client.startSession({
      agent: 'scripted',
      host: machine.id,
      dir: '~',
    });
    await stack.sql(
      `UPDATE hosts SET "revokedAt" = now(), "linkId" = NULL WHERE id = '${machine.id}'`,
    );

    await eventually(
      'the session to stop',
      async () => (await stack.admin.client.getSession({ id })).status === 'stopped',
    );
    expect(await machine.nodeAgent.exited).toBe(78);
  });

  it('when revoked is cut off, and its work ends', async () => {
    const machine = await stack.addMachine(stack.admin, { name: 'lost' });
    const prompt = script([{ echo: 'process' }, { say: '…' }, { waitFor: 'never' }]);
    const session = await stack.admin.client.startSession({
      agent: 'scripted',
      host: 'lost',
      dir: '~',
      prompt,
    });
    const { pid } = JSON.parse((await stack.admin.event(session.id, 'message')).text);
    await stack.admin.client.revokeHost({ id: machine.id });

    expect((await stack.admin.client.getSession({ id: session.id })).status).toBe('stopped');
    await expect(stack.admin.ask(session.id, 'Hi')).rejects.toThrow(/revoked/);
    expect(await machine.nodeAgent.exited).toBe(78);
    await eventually('the agent to end', () => !isRunning(pid));
  });
});

it('audits approvals, tool calls and changes of access, and never what was said', async () => {
  const prompt = script([{ write: 'a.txt', content: 'private\n' }, { run: 'echo private' }]);
  const job = await stack.admin.client.submitJob({
    agent: 'scripted',
    dir: stack.machine.repo().dir,
    prompt,
  });
  await stack.admin.client.answerApproval({
    id: (await stack.admin.approval(job.sessionId)).id,
    decision: 'allow',
  });
  await stack.admin.jobEnd(job.id);
  await stack.admin.client.rejectJob({ id: job.id });

  const { items } = await stack.admin.client.listAudit({ targetId: job.sessionId });
  expect(items.map(({ action }) => action).reverse()).toEqual([
    'job.submit',
    'permission.decide',
    'tool.call',
    'approval.answer',
    'approval.resolve',
    'tool.call',
    'job.review',
  ]);
  expect(JSON.stringify(items)).not.toMatch(/echo|private\\n/);
  expect(
    (await stack.admin.client.listAudit({ limit: 500 })).items.map(({ action }) => action),
  ).toEqual(
    expect.arrayContaining([
      'user.create',
      'user.sign_in',
      'token.create',
      'member.set',
      'host.enroll',
    ]),
  );
});
