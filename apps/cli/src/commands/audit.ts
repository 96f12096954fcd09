import type { Command } from 'commander';
import { connect } from '../connection';
import { newest } from '../lookup';
import { LIMIT_OPTION } from '../options';
import { JSON_OPTION, type JsonOption } from '../output';
import { verbatim } from '../plain-text';
import { reportList } from '../table';
import { localTime } from '../wording';

export function register(program: Command): void {
  program
    .command('audit')
    .description('read the audit log')
    .command('list')
    .description('list your entries, newest first; for an admin, everyone’s')
    .option('--action <action>', 'only entries with this action')
    .option('--target <id>', 'only entries about this object')
    .option(...LIMIT_OPTION)
    .option(...JSON_OPTION)
    .action(list);
}

async function list(
  options: JsonOption & { action?: string; target?: string; limit: number },
): Promise<void> {
  const { client } = await connect();
  const filter = { action: options.action, targetId: options.target };
  const [entries, users] = await Promise.all([
    newest(options.limit, (page) => client.listAudit({ ...filter, ...page })),
    client.listUsers(),
  ]);
  const names = new Map(users.items.map(({ id, name }) => [id, name]));
  await reportList(options, entries, 'No entries.', {
    TIME: (entry) => localTime(entry.at),
    ACTOR: ({ actorId }) => actorId && (names.get(actorId) ?? actorId),
    ACTION: (entry) => entry.action,
    TARGET: (entry) => entry.targetId,
    DETAILS: (entry) => verbatim(JSON.stringify(entry.details).slice(1, -1)),
  });
}
