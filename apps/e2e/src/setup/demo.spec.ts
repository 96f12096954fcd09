import { join } from 'node:path';
import { jest } from '@jest/globals';
import { eventually, isRunning, Repo } from '@covey/testing';
import { Computer } from './computer';

jest.setTimeout(180_000);

let computer: Computer;

beforeAll(() => {
  computer = new Computer();
  // As root, this is the run as an ordinary user. As anyone else, every test is.
  if (process.getuid() === 0) {
    computer.command.unshift('/usr/bin/unshare', '--map-user=1000', '--map-group=1000');
  }
});

afterAll(() => computer.remove());

test('the demo runs a first job beside the real Covey, and shares nothing with it', async () => {
  const home = join(computer.coveyHome, 'demo');
  const sample = join(home, 'sample-shop');
  const real = await computer.up();
  const env = { DATABASE_URL: computer.state().server.databaseUrl };
  expect(await computer.up(['--demo'], { env })).toMatchObject({ demo: true, folders: [sample] });

  const demo = computer.client(home);
  const approval = await eventually(
    'an approval',
    async () => (await demo.listApprovals()).items[0],
  );
  await demo.answerApproval({ id: approval.id, decision: 'allow' });
  const job = await eventually('the job to end', async () =>
    (await demo.listJobs()).items.find(({ endedAt }) => endedAt),
  );
  expect(job).toMatchObject({ status: 'succeeded', error: null, scripted: true });
  expect(new Repo(sample).git('show', `${job.branch}:src/cart.js`)).toContain('* item.quantity');

  expect((await demo.getMe()).demo).toBe(true);
  expect((await demo.listHosts()).items).toMatchObject([
    { info: { folders: [sample], agents: [{ name: 'scripted', scripted: true }] } },
  ]);
  expect(await computer.json(['status'])).toMatchObject({ url: real.url });
  expect(await computer.json(['job', 'list'])).toMatchObject({ items: [] });

  const { stdout } = await computer.covey(['up', '--demo']);
  expect(stdout).toContain(`COVEY_HOME='${home}' covey job list`);
  const pointed = { env: { COVEY_HOME: home } };
  expect(await computer.json(['job', 'list'], pointed)).toMatchObject({ items: [{ id: job.id }] });
  expect(await computer.json(['up'], pointed)).toMatchObject({ demo: true, folders: [sample] });

  const pids = [...computer.pids(), ...computer.pids(home)];
  await computer.json(['down']);
  expect(pids.filter(isRunning)).toEqual([]);
});
