import { realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { CoveyError } from '@covey/contracts';
import { expandHome, type MachineConfig, readMachine } from '@covey/host/machine';
import { coveyHome, serverOrigin } from '../connection';
import { type JsonOption, progress, report } from '../output';
import { plain } from '../plain-text';
import { facts } from '../table';
import { isDemoHome } from './demo';
import { enrollMachine } from './enrollment';
import { stopHome } from './leftovers';
import { runPlan } from './lifecycle';
import { startNodeAgent } from './node-agent';
import { type LinkState, stackHolder } from './state';
import { howToStop } from './welcome';

export interface EnrollOptions extends JsonOption {
  token?: string;
  name?: string;
  folder?: string[];
  detach?: boolean;
}

const NEEDS_TOKEN =
  'Run `covey enroll URL --token TOKEN`, with a token from the Machines page of that server.';

export async function enroll(address: string | undefined, options: EnrollOptions): Promise<void> {
  const home = coveyHome();
  const url = address === undefined ? undefined : serverOrigin(address);
  const machine =
    options.token === undefined
      ? await enrolledMachine(home, url, options)
      : await enrollAnew(home, url, options.token, options);

  await runPlan<{ alreadyRunning: boolean; link?: LinkState }>({
    home,
    detachAs: options.detach ? ['enroll'] : undefined,
    async start(supervisor) {
      const link = await startNodeAgent(supervisor);
      supervisor.markReady();
      return { alreadyRunning: false, link };
    },
    rejoin: async ({ link }) => ({ alreadyRunning: true, link }),
    onRefused(error) {
      throw new CoveyError(error.code, `${error.message} ${NEEDS_TOKEN}`);
    },
    show({ alreadyRunning, link }, staysInForeground) {
      if (link?.problem)
        progress(`warning: It is not connected, and keeps trying: ${plain(link.problem)}`);
      const text = [
        `The node agent is ${alreadyRunning ? 'already ' : ''}running for ${machine.url}`,
        facts({ Machine: machine.name, 'Agents may work in': machine.folders.join(', ') }),
        howToStop(staysInForeground),
      ];
      report(
        options,
        { ...machine, alreadyRunning, connected: link?.connected },
        text.join('\n\n'),
      );
    },
  });
}

async function enrolledMachine(
  home: string,
  url: string | undefined,
  { name, folder }: EnrollOptions,
): Promise<MachineConfig> {
  const machine = await readMachine(home);
  if (!machine || (url && url !== machine.url)) {
    const message = `This machine is not enrolled${url ? ` with ${url}` : ''}. ${NEEDS_TOKEN}`;
    throw new CoveyError('invalid_request', message);
  }
  if (name || folder) {
    throw new CoveyError(
      'invalid_request',
      '--name and --folder go with --token. To allow another folder, run `covey machine allow DIR`.',
    );
  }
  return machine;
}

async function enrollAnew(
  home: string,
  url: string | undefined,
  token: string,
  { name, folder = [homedir()] }: EnrollOptions,
): Promise<MachineConfig> {
  if (!url) throw new CoveyError('invalid_request', `The address is missing. ${NEEDS_TOKEN}`);
  if (isDemoHome(home)) {
    throw new CoveyError('invalid_request', 'COVEY_HOME is the demo’s. Unset it to enroll.');
  }
  if (stackHolder(home)) {
    throw new CoveyError(
      'wrong_state',
      'Covey is running here, and a machine works for one server. Run `covey down` first, or set another COVEY_HOME. The token is unspent.',
    );
  }
  const folders = [...new Set(await Promise.all(folder.map(existingFolder)))];
  const before = await readMachine(home);
  // Sessions that a killed supervisor left behind belong to the earlier server.
  await stopHome(home);
  const machine = await enrollMachine(home, { url, token: token.trim(), name, folders });
  if (before) progress(`This replaces the enrollment with ${plain(before.url)}.`);
  return machine;
}

async function existingFolder(folder: string): Promise<string> {
  const path = expandHome(folder);
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isDirectory()) {
    throw new CoveyError('invalid_request', `There is no folder ${folder}. The token is unspent.`);
  }
  return realpath(path);
}
