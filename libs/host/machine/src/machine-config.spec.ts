import { verify } from 'node:crypto';
import { rmSync, statSync, writeFileSync } from 'node:fs';
import { challengeText } from '@covey/contracts';
import { scratchFolder } from '@covey/testing';
import { homePaths } from './home';
import { readMachine, writeMachine } from './machine-config';
import { createMachineKey, signChallenge } from './machine-key';

const config = { url: 'https://covey.test', hostId: 'h', name: 'a', folders: ['~'], maxJobs: 2 };
let home;
beforeEach(() => (home = scratchFolder()));
afterEach(() => rmSync(home, { recursive: true }));

test('settings that are not valid are refused, and the old ones stay', async () => {
  expect(await readMachine(home)).toBeUndefined();
  await writeMachine(home, config);
  await expect(writeMachine(home, { ...config, folders: ['code'] })).rejects.toThrow('absolute');
  expect(await readMachine(home)).toEqual(config);
});

test('a damaged file is named', async () => {
  await writeMachine(home, config);
  writeFileSync(homePaths(home).machineConfig, '{"url":');
  await expect(readMachine(home)).rejects.toThrow(homePaths(home).machineConfig);
});

test('the key is made once, is private, and signs challenges', async () => {
  const publicKey = await createMachineKey(home);
  expect(await createMachineKey(home)).toBe(publicKey);
  expect(statSync(homePaths(home).machineKey).mode & 0o777).toBe(0o600);
  const signature = Buffer.from(signChallenge(home, 'h', 'nonce'), 'base64');
  expect(verify(null, Buffer.from(challengeText('h', 'nonce')), publicKey, signature)).toBe(true);
});
