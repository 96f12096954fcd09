import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { CoveyError } from '@covey/contracts';
import { coveyHome, coveyTools, refuseInsideSession } from '../connection';
import { JSON_OPTION, report, type JsonOption } from '../output';
import { oneLine } from '../plain-text';
import { reportList } from '../table';
import { agentLabel } from '../wording';

export function register(program: Command): void {
  const agents = program.command('agent').description('manage the agents of this machine');
  agents
    .command('list')
    .description('list this machine’s agents')
    .option(...JSON_OPTION)
    .action(list);
  agents
    .command('add')
    .description('add an agent to this machine, usable at once')
    .usage('<name> --acp [options] -- <command...>')
    .argument('<name>', 'the name to give to --agent')
    .argument('<command...>', 'the program that starts it, and its arguments')
    .option('--acp', 'it speaks the Agent Client Protocol on standard input and output')
    .option('--scripted', 'it follows a script and calls no model, and is labelled so')
    .option(...JSON_OPTION)
    .addHelpText('after', '\nExample:\n  covey agent add mine --acp -- node ./agent.js')
    .action(add);
  agents
    .command('remove')
    .description('remove an agent that was added')
    .argument('<name>', 'its name')
    .option(...JSON_OPTION)
    .action(remove);
}

async function list(options: JsonOption): Promise<void> {
  const { listAgents } = await import('@covey/host/agents');
  const items = await listAgents({ home: coveyHome(), tools: coveyTools(), env: process.env });
  await reportList(options, { items }, 'No agents. Add one with `covey agent add`.', {
    NAME: ({ name, scripted }) => agentLabel({ agent: name, scripted }),
    TITLE: (agent) => agent.title,
    INSTALLED: ({ installed, install }) => (installed ? 'yes' : install ? `no: ${install}` : 'no'),
  });
}

async function add(
  name: string,
  words: string[],
  { acp, scripted, json }: JsonOption & { acp?: boolean; scripted?: boolean },
): Promise<void> {
  refuseInsideSession('agent add');
  if (!acp) {
    throw new CoveyError(
      'invalid_request',
      'Covey can drive only agents that speak the Agent Client Protocol. If this one does, add --acp.',
    );
  }
  const command = words.map(anchored);
  const { addAgent } = await import('@covey/host/agents');
  await addAgent(coveyHome(), { name, command, scripted });
  const label = agentLabel({ agent: name, scripted: scripted ?? false });
  report(
    { json },
    { name, command, scripted: scripted ?? false },
    `Added ${label}: ${oneLine(command.join(' '))}`,
  );
}

/** The agent starts in each session's folder, so a path that is relative to this one can't stay so. */
function anchored(word: string, index: number): string {
  const isPath =
    index === 0 ? word.includes('/') : /^\.\.?\/|\.[a-z]+$/i.test(word) && existsSync(word);
  return isPath ? resolve(word) : word;
}

async function remove(name: string, options: JsonOption): Promise<void> {
  refuseInsideSession('agent remove');
  const { removeAgent } = await import('@covey/host/agents');
  await removeAgent(coveyHome(), name);
  report(options, { name }, `Removed ${oneLine(name)}.`);
}
