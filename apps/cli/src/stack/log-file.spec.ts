import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { appendLog, LOG_LIMIT_BYTES } from './log-file';

test('a log keeps its newest lines, in two files of bounded size', () => {
  const home = mkdtempSync(join(tmpdir(), 'covey-logs-'));
  try {
    for (const letter of 'abcde') appendLog(home, 'api', letter.repeat(LOG_LIMIT_BYTES / 2));

    const lettersIn = (name) => [...new Set(readFileSync(join(home, 'logs', name), 'utf8'))];
    expect(readdirSync(join(home, 'logs')).sort()).toEqual(['api.log', 'api.log.1']);
    expect([lettersIn('api.log.1'), lettersIn('api.log')]).toEqual([['c', 'd'], ['e']]);
  } finally {
    rmSync(home, { recursive: true });
  }
});
