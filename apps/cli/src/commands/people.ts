import { Option, type Command } from 'commander';
import type { TeamRole } from '@covey/contracts';
import { connect } from '../connection';
import { pick } from '../lookup';
import { JSON_OPTION, progress, report, type JsonOption } from '../output';
import { oneLine } from '../plain-text';
import { reportList } from '../table';
import { localTime } from '../wording';

const ROLES = ['viewer', 'member', 'admin'] satisfies TeamRole[];

type RoleOptions = JsonOption & { role: TeamRole };

export function register(program: Command): void {
  const role = new Option('--role <role>', 'their role in the team')
    .choices(ROLES)
    .default('member');

  const users = program.command('user').description('invite and list people');
  users
    .command('invite')
    .description('add a person, and print their one-time sign-in link')
    .argument('<name>', 'their name')
    .option('--team <team>', 'the team that they join (default: one of their own)')
    .addOption(role)
    .option('--admin', 'make them an admin of the whole installation')
    .option(...JSON_OPTION)
    .action(invite);
  users
    .command('list')
    .description('list people')
    .option(...JSON_OPTION)
    .action(listUsers);

  const teams = program.command('team').description('manage teams and their members');
  const onTeam = (name: string, description: string): Command =>
    teams
      .command(name)
      .description(description)
      .argument('<team>', 'a team’s id or name')
      .option(...JSON_OPTION);
  teams
    .command('create')
    .description('create a team')
    .argument('<name>', 'its name')
    .option(...JSON_OPTION)
    .action(createTeam);
  teams
    .command('list')
    .description('list teams')
    .option(...JSON_OPTION)
    .action(listTeams);
  onTeam('members', 'list a team’s members').action(listMembers);
  onTeam('add', 'add a member, or change their role')
    .argument('<user>', 'a person’s id or name')
    .addOption(role)
    .action(addMember);
  onTeam('remove', 'remove a member')
    .argument('<user>', 'a person’s id or name')
    .action(removeMember);
}

async function invite(
  name: string,
  { json, ...terms }: RoleOptions & { team?: string; admin?: boolean },
): Promise<void> {
  const { client } = await connect();
  const invitation = await client.inviteUser({ name, ...terms });
  progress(
    `Send ${oneLine(invitation.user.name)} this link. It works once, in a browser or with \`covey login\`, ` +
      `until ${localTime(invitation.expiresAt)}.`,
  );
  report({ json }, invitation, oneLine(invitation.url));
}

async function listUsers(options: JsonOption): Promise<void> {
  const { client } = await connect();
  await reportList(options, await client.listUsers(), 'No people.', {
    ID: (user) => user.id,
    NAME: (user) => user.name,
    ADMIN: (user) => (user.admin ? 'yes' : 'no'),
  });
}

async function createTeam(name: string, options: JsonOption): Promise<void> {
  const { client } = await connect();
  const team = await client.createTeam({ name });
  report(options, team, `Created the team "${oneLine(team.name)}" (${team.id}).`);
}

async function listTeams(options: JsonOption): Promise<void> {
  const { client } = await connect();
  await reportList(options, await client.listTeams(), 'You are in no team. Ask an admin.', {
    ID: (team) => team.id,
    NAME: (team) => team.name,
    'YOUR ROLE': (team) => team.role,
  });
}

async function listMembers(wanted: string, options: JsonOption): Promise<void> {
  const { client } = await connect();
  const { id } = pick(await client.listTeams(), wanted, 'team');
  await reportList(options, await client.listMembers({ id }), 'No members. See `covey team add`.', {
    ID: (member) => member.id,
    NAME: (member) => member.name,
    ROLE: (member) => member.role,
  });
}

async function addMember(teamName: string, userName: string, options: RoleOptions): Promise<void> {
  const { client } = await connect();
  const team = pick(await client.listTeams(), teamName, 'team');
  const user = pick(await client.listUsers(), userName, 'user');
  const member = await client.setMember({ id: team.id, userId: user.id, role: options.role });
  report(options, member, oneLine(`${member.name} is in "${team.name}" as ${member.role}.`));
}

async function removeMember(
  teamName: string,
  userName: string,
  options: JsonOption,
): Promise<void> {
  const { client } = await connect();
  const team = pick(await client.listTeams(), teamName, 'team');
  const user = pick(await client.listUsers(), userName, 'user');
  await client.removeMember({ id: team.id, userId: user.id });
  report(options, user, oneLine(`Removed ${user.name} from "${team.name}".`));
}
