import type { Command } from 'commander';
import { JSON_OPTION, type JsonOption, paint, report, type Style } from '../output';
import { oneLine } from '../plain-text';
import type { Finding } from '../stack/checkup';
import { count } from '../wording';

const MARKS: Record<Finding['status'], [Style, string]> = {
  ok: ['green', '✓'],
  note: ['dim', '–'],
  problem: ['red', '✗'],
};

export function register(program: Command): void {
  program
    .command('doctor')
    .description('check tools, agents, sign-ins and the server, and say how to fix each')
    .option(...JSON_OPTION)
    .addHelpText('after', '\nThe exit status is 1 if there is a problem. A note is none.')
    .action(doctor);
}

async function doctor(options: JsonOption): Promise<void> {
  const { checkUp } = await import('../stack/checkup');
  const items = await checkUp();
  const problems = items.filter(({ status }) => status === 'problem').length;
  const width = Math.max(...items.map(({ check }) => check.length)) + 2;
  const lines = items.flatMap(({ check, status, detail, fix }) => [
    `${paint(...MARKS[status], process.stdout)} ${check.padEnd(width)}${oneLine(detail)}`,
    ...(fix ? [`  ${' '.repeat(width)}Fix: ${oneLine(fix)}`] : []),
  ]);
  const verdict = problems === 0 ? 'No problems.' : `${count(problems, 'problem')}.`;
  report(options, { ok: problems === 0, items }, [...lines, '', verdict].join('\n'));
  if (problems > 0) process.exitCode = 1;
}
