import 'reflect-metadata';
import { mintSignInLink } from '@covey/server/identity';
import { Database, exitWith, prepareProcess } from '@covey/server/platform';
import { Command } from 'commander';

const program = new Command('admin').description('Works on Covey’s database, at DATABASE_URL.');

program
  .command('sign-in-link')
  .description('Print a one-time sign-in link, as JSON')
  .option('--user <user>', 'a person’s id or name; the default is the first admin')
  .option('--name <name>', 'the name for the first admin, if there is none yet', 'admin')
  .action(async (options: { user?: string; name: string }) => {
    const config = await prepareProcess();
    const database = new Database(config);
    console.log(JSON.stringify(await mintSignInLink(database, config, options)));
    await database.onApplicationShutdown();
  });

await program.parseAsync().catch(exitWith);
