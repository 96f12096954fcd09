import type { Command } from 'commander';
import { connect } from '../connection';
import { pick } from '../lookup';
import { positiveInteger } from '../options';
import { JSON_OPTION, progress, report, type JsonOption } from '../output';
import { oneLine } from '../plain-text';
import { reportList } from '../table';
import { ago, localTime } from '../wording';

export function register(program: Command): void {
  const tokens = program.command('token').description('manage your API tokens');
  tokens
    .command('create')
    .description('make an API token, for COVEY_TOKEN or `Authorization: Bearer`')
    .option('--name <name>', 'what it is for')
    .option('--days <n>', 'how long it works (default: 90)', positiveInteger)
    .option(...JSON_OPTION)
    .action(create);
  tokens
    .command('list')
    .description('list your API tokens')
    .option(...JSON_OPTION)
    .action(list);
  tokens
    .command('revoke')
    .description('revoke an API token')
    .argument('<token>', 'its id or name')
    .option(...JSON_OPTION)
    .action(revoke);
}

async function create(options: JsonOption & { name?: string; days?: number }): Promise<void> {
  const { client } = await connect();
  const created = await client.createToken({ name: options.name, expiresInDays: options.days });
  progress(`This token is shown once, and works until ${localTime(created.expiresAt)}.`);
  report(options, created, oneLine(created.token));
}

async function list(options: JsonOption): Promise<void> {
  const { client } = await connect();
  await reportList(options, await client.listTokens(), 'No tokens. See `covey token create`.', {
    ID: (token) => token.id,
    NAME: (token) => token.name,
    USED: (token) => (token.lastUsedAt ? ago(token.lastUsedAt) : 'never'),
    EXPIRES: (token) => localTime(token.expiresAt),
  });
}

async function revoke(wanted: string, options: JsonOption): Promise<void> {
  const { client } = await connect();
  const token = pick(await client.listTokens(), wanted, 'token');
  await client.revokeToken({ id: token.id });
  report(options, token, `Revoked the token "${oneLine(token.name)}".`);
}
