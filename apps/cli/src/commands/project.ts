import { Argument, type Command } from 'commander';
import { CoveyError, type Rule } from '@covey/contracts';
import { connect } from '../connection';
import { pick } from '../lookup';
import { TEAM_OPTION } from '../options';
import { JSON_OPTION, report, type JsonOption } from '../output';
import { oneLine } from '../plain-text';
import { reportList } from '../table';
import { ruleText } from '../wording';

const RULE_HELP = `
In a pattern, * matches any text and \\* a star. A deny rule wins over an allow rule and the mode.

Example:
  covey project rule add shop allow --command "npm test*"`;

export function register(program: Command): void {
  const projects = program.command('project').description('manage projects and their rules');
  projects
    .command('create')
    .description('create a project')
    .argument('<name>', 'its name')
    .option('--repo <url>', 'its git remote, by which sessions in a clone find it')
    .option(...TEAM_OPTION)
    .option(...JSON_OPTION)
    .action(create);
  projects
    .command('list')
    .description('list projects')
    .option(...JSON_OPTION)
    .action(list);

  const rules = projects.command('rule').description('allow or deny requests without asking');
  const onProject = (name: string, description: string): Command =>
    rules
      .command(name)
      .description(description)
      .argument('<project>', 'a project’s id or name')
      .option(...JSON_OPTION);
  onProject('list', 'list a project’s rules').action(listRules);
  onProject('add', 'add a rule')
    .addArgument(new Argument('<effect>', 'what to do with a match').choices(['allow', 'deny']))
    .option('--command <pattern>', 'a shell command')
    .option('--tool <pattern>', 'a tool’s name, or its kind, such as edit or fetch')
    .option('--shared', 'deny for the whole team, and not only in your own sessions')
    .addHelpText('after', RULE_HELP)
    .action(addRule);
  onProject('remove', 'remove a rule').argument('<rule>', 'the rule’s id').action(removeRule);
}

async function create(
  name: string,
  options: JsonOption & { repo?: string; team?: string },
): Promise<void> {
  const { client } = await connect();
  const project = await client.createProject({ name, repo: options.repo, team: options.team });
  report(options, project, `Created the project "${oneLine(project.name)}" (${project.id}).`);
}

async function list(options: JsonOption): Promise<void> {
  const { client } = await connect();
  const empty = 'No projects. A job or a session in a repository makes one.';
  await reportList(options, await client.listProjects(), empty, {
    ID: (project) => project.id,
    NAME: (project) => project.name,
    REMOTE: (project) => project.remote,
  });
}

async function listRules(wanted: string, options: JsonOption): Promise<void> {
  const { client } = await connect();
  const { id } = pick(await client.listProjects(), wanted, 'project');
  const empty = 'No rules. Add one with `covey project rule add`.';
  await reportList(options, await client.listRules({ id }), empty, {
    ID: (entry) => entry.id,
    SCOPE: (entry) => entry.scope,
    EFFECT: (entry) => entry.rule.effect,
    MATCHES: (entry) => ruleText(entry.rule),
  });
}

async function addRule(
  wanted: string,
  effect: Rule['effect'],
  { json, shared, ...patterns }: JsonOption & Omit<Rule, 'effect'> & { shared?: boolean },
): Promise<void> {
  if (!patterns.command && !patterns.tool) {
    throw new CoveyError('invalid_request', 'Say what the rule matches, with --command or --tool.');
  }
  const { client } = await connect();
  const { id } = pick(await client.listProjects(), wanted, 'project');
  const scope = shared ? 'team' : 'personal';
  const added = await client.addRule({ id, scope, rule: { effect, ...patterns } });
  report(
    { json },
    added,
    `Added the ${scope} rule ${added.id}: ${effect} ${ruleText(added.rule)}.`,
  );
}

async function removeRule(wanted: string, ruleId: string, options: JsonOption): Promise<void> {
  const { client } = await connect();
  const { id } = pick(await client.listProjects(), wanted, 'project');
  await client.removeRule({ id, ruleId });
  report(options, { id: ruleId }, `Removed the rule ${oneLine(ruleId)}.`);
}
