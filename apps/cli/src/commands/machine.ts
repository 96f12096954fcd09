import { realpath, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { CoveyError } from '@covey/contracts';
import { connect, coveyHome, refuseInsideSession } from '../connection';
import { pick } from '../lookup';
import { JSON_OPTION, progress, report, type JsonOption } from '../output';
import { oneLine } from '../plain-text';
import { thisMachine } from '../placement';
import { reportList } from '../table';
import { agentLabel, hostState, localTime } from '../wording';

export function register(program: Command): void {
  const machines = program.command('machine').description('manage the machines that run agents');
  const add = (name: string, description: string): Command =>
    machines
      .command(name)
      .description(description)
      .option(...JSON_OPTION);

  add('list', 'list your machines').action(list);
  add('token', 'make a one-time token for `covey enroll` on another machine').action(token);
  add('revoke', 'disconnect a machine for good')
    .argument('<machine>', 'its id or name')
    .action(revoke);
  add('allow', 'let sessions on this machine run in a folder, and below it')
    .argument('<dir>', 'the folder')
    .action(allow);
  add('disallow', 'take a folder off this machine’s list')
    .argument('<dir>', 'the folder')
    .action(disallow);
}

async function list(options: JsonOption): Promise<void> {
  const { client, url } = await connect();
  const [hosts, here] = await Promise.all([client.listHosts(), thisMachine(url)]);
  await reportList(options, hosts, `No machines. Enroll this one with \`covey enroll ${url}\`.`, {
    ID: (host) => host.id,
    NAME: (host) => (host.id === here ? `${host.name} (this one)` : host.name),
    STATUS: hostState,
    AGENTS: (host) =>
      host.info?.agents
        .filter(({ installed }) => installed)
        .map(({ name, scripted }) => agentLabel({ agent: name, scripted }))
        .join(', '),
    FOLDERS: (host) => host.info?.folders.join(', '),
  });
}

async function token(options: JsonOption): Promise<void> {
  const { client, url } = await connect();
  const enrollment = await client.createEnrollment();
  progress(
    `On the other machine, run \`covey enroll ${url} --token TOKEN\` by ${localTime(enrollment.expiresAt)}.`,
  );
  report(options, { ...enrollment, url }, oneLine(enrollment.token));
}

async function revoke(wanted: string, options: JsonOption): Promise<void> {
  const { client } = await connect();
  const host = pick(await client.listHosts(), wanted, 'machine');
  await client.revokeHost({ id: host.id });
  report(options, host, `Revoked the machine ${oneLine(host.name)}.`);
}

function allow(dir: string, options: JsonOption): Promise<void> {
  return editFolders('allow', dir, options, async (folder, others) => {
    if ((await stat(folder).catch(() => undefined))?.isDirectory()) return [...others, folder];
    throw new CoveyError('folder_not_found', `There is no folder ${folder}.`);
  });
}

function disallow(dir: string, options: JsonOption): Promise<void> {
  return editFolders('disallow', dir, options, async (folder, others, listed) => {
    const { isWithin } = await import('@covey/host/machine');
    const real = await Promise.all(others.map(realFolder));
    const around = real.find((other) => isWithin(other, folder));
    const covered = around && `${folder} is inside ${around}, so sessions still run there.`;
    if (listed) {
      if (covered) progress(oneLine(covered));
      return others;
    }
    const advice = covered ? `${covered} Disallow that, and allow the folders that you need.` : '';
    throw new CoveyError('not_found', advice || `${folder} is not among the allowed folders.`);
  });
}

async function editFolders(
  command: string,
  dir: string,
  options: JsonOption,
  edit: (folder: string, others: string[], listed: boolean) => Promise<string[]>,
): Promise<void> {
  refuseInsideSession(`machine ${command}`);
  if (dir === '') throw new CoveyError('invalid_request', 'Name a folder.');
  const { readMachine, writeMachine } = await import('@covey/host/machine');
  const machine = await readMachine(coveyHome());
  if (!machine) {
    const message = 'This machine is not enrolled. Run `covey up`, or `covey enroll URL`.';
    throw new CoveyError('no_machine', message);
  }
  const folder = await realFolder(dir);
  const real = await Promise.all(machine.folders.map(realFolder));
  const others = machine.folders.filter((_, index) => real[index] !== folder);
  const folders = await edit(folder, others, real.includes(folder));
  await writeMachine(coveyHome(), { ...machine, folders });
  report(options, { folders }, oneLine(`Allowed folders: ${folders.join(', ') || 'none'}`));
}

/** A folder that is gone keeps its path, so that it can still be taken off the list. */
async function realFolder(dir: string): Promise<string> {
  const { expandHome } = await import('@covey/host/machine');
  const path = resolve(expandHome(dir));
  return realpath(path).catch(() => path);
}
