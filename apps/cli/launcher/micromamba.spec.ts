import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { assetFor, ensureMicromamba } from './micromamba.mjs';

const PROGRAM = '#!/bin/sh\necho downloaded\n';
const sha256 = createHash('sha256').update(PROGRAM).digest('hex');

let tools, server, origin, requests;

beforeEach(async () => {
  jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  tools = await mkdtemp(join(tmpdir(), 'covey tools '));
  requests = 0;
  server = createServer(({ url }, response) => {
    requests++;
    if (url === '/release') response.writeHead(302, { location: '/program' }).end();
    else if (url === '/program') response.end(PROGRAM);
    else if (url === '/altered') response.end(`${PROGRAM}#`);
    else if (url === '/cut') response.writeHead(200).write('#!', () => response.destroy());
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  origin = `http://127.0.0.1:${server.address().port}`;
});

afterEach(async () => {
  jest.restoreAllMocks();
  server.close().closeAllConnections();
  await rm(tools, { recursive: true });
});

test('follows the release’s redirect, and downloads only once', async () => {
  const asset = { url: `${origin}/release`, sha256 };
  const program = await ensureMicromamba(tools, asset);

  expect(execFileSync(program, { encoding: 'utf8' })).toBe('downloaded\n');
  expect(await ensureMicromamba(tools, asset)).toBe(program);
  expect(requests).toBe(2);
});

test.each([
  ['/altered', /wrong SHA-256.*on your PATH/],
  ['/missing', /could not be downloaded \(HTTP 404\).*on your PATH/],
  ['/cut', /could not be downloaded.*on your PATH/],
])('keeps nothing of %s, and says what to do', async (path, message) => {
  await expect(ensureMicromamba(tools, { url: origin + path, sha256 })).rejects.toThrow(message);
  expect(await readdir(tools)).toEqual([]);
});

test('names the platforms that it knows', () => {
  expect(assetFor('darwin-arm64').url).toMatch(/\/micromamba-osx-arm64$/);
  expect(() => assetFor('win32-x64')).toThrow('Linux and macOS');
});
