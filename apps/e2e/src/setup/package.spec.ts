import { jest } from '@jest/globals';
import { CHECKOUT, Computer } from './computer';
import { runJob } from './first-job';
import { installGlobally, pack } from './installed';

jest.setTimeout(180_000);

let computer: Computer;

beforeEach(() => {
  computer = new Computer();
});

afterEach(() => computer.remove());

test('installed from the tarball, it starts and runs a job', async () => {
  await installGlobally(computer, await pack(computer, CHECKOUT));
  const { signInUrl } = await computer.up();

  expect((await fetch(signInUrl)).status).toBe(200);
  expect(await runJob(computer, 'from a tarball')).toBe('from a tarball');
});

test('`npx covey` in the checkout prints only its result', async () => {
  expect(await computer.run(['npx', 'covey', 'down', '--json'], { cwd: CHECKOUT })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^{\s*"stopped": false\s*}\n$/),
  });
});
