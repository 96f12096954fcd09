import type { Command } from 'commander';
import { coveyHome, refuseInsideSession } from '../connection';
import { JSON_OPTION, type JsonOption, report } from '../output';

export function register(program: Command): void {
  program
    .command('down')
    .description('stop Covey on this machine, with its demo and its agents; data is kept')
    .option(...JSON_OPTION)
    .action(down);
}

async function down(options: JsonOption): Promise<void> {
  refuseInsideSession('down');
  const { stopHome } = await import('../stack/leftovers');
  const { demoHome } = await import('../stack/demo');
  const homes = new Set([coveyHome(), demoHome(coveyHome())]);
  const stopped = (await Promise.all([...homes].map(stopHome))).includes(true);
  report(options, { stopped }, stopped ? 'Covey has stopped.' : 'Covey is not running.');
}
