import { CoveyError } from '@covey/contracts';
import { type MachineConfig, readMachine } from '@covey/host/machine';
import { coveyHome } from '../connection';
import { type JsonOption, progress, report } from '../output';
import { plain } from '../plain-text';
import { createDemoHome, createSampleRepository, isDemoHome, submitFirstJob } from './demo';
import { runPlan } from './lifecycle';
import { allowCurrentFolder, enrollHere } from './local-machine';
import { startNodeAgent } from './node-agent';
import { type Owner, signInCli, signInOwner } from './owner';
import { currentBuild } from './programs';
import { startServer } from './server';
import type { ServerState, StackState } from './state';
import type { Supervisor } from './supervisor';
import { type Welcome, welcomeText } from './welcome';

export interface UpOptions extends JsonOption {
  port?: number;
  detach?: boolean;
  demo?: boolean;
}

export async function up(options: UpOptions): Promise<void> {
  const { port, demo, detach } = options;
  const home = demo ? createDemoHome(coveyHome()) : coveyHome();
  const args = ['up', ...(demo ? ['--demo'] : []), ...(port ? ['--port', String(port)] : [])];
  await runPlan<Welcome>({
    home,
    detachAs: detach ? args : undefined,
    start: (supervisor) => start(supervisor, port),
    rejoin: (state) => rejoin(home, state, port),
    onRefused: (error, supervisor) => supervisor.say(`${error.message} ${RESTART}`),
    show(welcome, staysInForeground) {
      for (const warning of welcome.warnings) progress(`warning: ${plain(warning)}`);
      report(options, welcome, welcomeText(welcome, staysInForeground));
    },
  });
}

const RESTART = 'Run `covey down`, then `covey up`.';

async function start(supervisor: Supervisor, port?: number): Promise<Welcome> {
  const { home } = supervisor;
  if (isDemoHome(home)) await createSampleRepository(home);
  const server = await startServer(supervisor, port);

  supervisor.say('Connecting this machine…');
  const owner = await signInOwner(home, server);
  const welcome = await greet(home, server, owner, await enrollHere(home, owner));
  const { problem } = await startNodeAgent(supervisor);
  if (problem) welcome.warnings.push(`This machine is not connected yet: ${problem}`);
  if (isDemoHome(home)) await submitFirstJob(home, owner.client);
  supervisor.markReady(server);
  return welcome;
}

async function rejoin(home: string, state: StackState, port?: number): Promise<Welcome> {
  const { server } = state;
  const machine = await readMachine(home);
  if (!server || !machine) {
    const running = machine ? `The node agent is running for ${machine.url}` : 'Covey is running';
    throw new CoveyError('wrong_state', `${running}. ${RESTART}`);
  }
  const welcome = await greet(home, server, await signInOwner(home, server), machine);
  if (port !== undefined && port !== state.services.api?.port) {
    welcome.warnings.push('Covey stays on its port. To move it, run `covey down` first.');
  }
  if (state.build !== currentBuild()) {
    welcome.warnings.push(`The Covey that is running is from another build. ${RESTART}`);
  }
  return { ...welcome, alreadyRunning: true };
}

/** Lets the person in: the CLI, the folder that they are in, and a link for the browser. */
async function greet(
  home: string,
  server: ServerState,
  owner: Owner,
  machine: MachineConfig,
): Promise<Welcome> {
  const warnings: string[] = [];
  const otherLogin = await signInCli(home, owner);
  owner.remember();
  if (otherLogin) {
    warnings.push(
      `The CLI stays signed in to ${otherLogin}. To use this server, run \`covey logout\`, then \`covey up\`.`,
    );
  }
  for (const variable of ['COVEY_URL', 'COVEY_TOKEN']) {
    if (process.env[variable])
      warnings.push(`${variable} is set, and overrides the CLI’s sign-in.`);
  }
  const worksHere = machine.url === owner.url;
  if (!worksHere) {
    warnings.push(
      `This machine stays enrolled with ${machine.url}, and takes no jobs from this server. ` +
        'To run both, give `covey up` another COVEY_HOME.',
    );
  }
  const link = await owner.client.createSignInLink();
  return {
    url: server.url,
    signInUrl: link.url,
    signInExpiresAt: link.expiresAt,
    home,
    demo: isDemoHome(home),
    alreadyRunning: false,
    folders: worksHere ? (await allowCurrentFolder(home, machine)).folders : [],
    external: server.external,
    warnings,
  };
}
