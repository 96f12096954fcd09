import type { Command } from 'commander';
import { refuseInsideSession } from '../connection';
import { repeated } from '../options';
import { JSON_OPTION } from '../output';
import type { EnrollOptions } from '../stack/enroll';

const HELP = `
Get a token on the server’s Machines page. Without one, this runs the node agent again for the
server that the machine is enrolled with.

Example:
  covey enroll https://covey.example.com --token TOKEN --folder ~/code --detach`;

export function register(program: Command): void {
  program
    .command('enroll')
    .description('run your jobs from another server on this machine')
    .argument('[url]', 'the server’s address')
    .option('--token <token>', 'a one-time enrollment token')
    .option('--name <name>', 'what to call this machine (default: its host name)')
    .option('--folder <dir>', 'where agents may work (repeatable; default: your home)', repeated)
    .option('-d, --detach', 'return once it has started, and leave it running')
    .option(...JSON_OPTION)
    .addHelpText('after', HELP)
    .action(async (url: string | undefined, options: EnrollOptions) => {
      refuseInsideSession('enroll');
      const { enroll } = await import('../stack/enroll');
      await enroll(url, options);
    });
}
