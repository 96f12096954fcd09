import { shellWord } from '@covey/host/machine';
import { COVEY } from '../invocation';
import { paint, type Style } from '../output';
import { facts } from '../table';
import { DEMO_PROMPT, sampleRepository } from './demo';

/** What `covey up` reports, and prints as it is under `--json`. */
export interface Welcome {
  url: string;
  signInUrl: string;
  signInExpiresAt: string;
  home: string;
  demo: boolean;
  alreadyRunning: boolean;
  /** Where this server's sessions may run. */
  folders: string[];
  external: string[];
  warnings: string[];
}

export function welcomeText(welcome: Welcome, staysInForeground: boolean): string {
  const { url, signInUrl, home, demo, alreadyRunning, folders, external } = welcome;
  const styled = (style: Style, text: string): string => paint(style, text, process.stdout);
  const name = demo ? 'Covey’s demo' : 'Covey';
  return [
    `\n${styled('bold', `${name} is ${alreadyRunning ? 'already ' : ''}running at ${url}`)}`,
    `Open this link to sign in. It works once, and \`${COVEY} up${demo ? ' --demo' : ''}\` prints another.`,
    `  ${styled('cyan', signInUrl)}`,
    facts({ Data: home, Using: external.join('; '), 'Agents may work in': folders.join(', ') }),
    ...(demo ? demoAdvice(home) : advice(staysInForeground)),
    howToStop(staysInForeground),
  ].join('\n\n');
}

export function howToStop(staysInForeground: boolean): string {
  return `Stop it with ${staysInForeground ? 'Ctrl-C or ' : ''}\`${COVEY} down\`.`;
}

function advice(staysInForeground: boolean): string[] {
  return [
    `Try next${staysInForeground ? ', in another terminal' : ''}:`,
    `  ${COVEY} doctor\n` +
      `  ${COVEY} run --agent claude --dir ~/my-repo --verify "npm test" "Fix the failing test"`,
  ];
}

function demoAdvice(home: string): string[] {
  const covey = `COVEY_HOME=${shellWord(home)} ${COVEY}`;
  return [
    'The demo has data of its own, and a scripted agent that calls no model.\n' +
      'Its first job asks for your approval in the console. To point the CLI at the demo:',
    `  ${covey} job list\n` +
      `  ${covey} run --agent scripted --dir ${shellWord(sampleRepository(home))} "${DEMO_PROMPT}"`,
  ];
}
