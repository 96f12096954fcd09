import { join } from 'node:path';
import type { Computer } from './computer';

/** Installs Covey as `npm install --global SPEC` does, and makes it the computer's `covey`. */
export async function installGlobally(computer: Computer, spec: string): Promise<void> {
  const prefix = computer.folder('global packages');
  await computer.succeed(['npm', 'install', '--global', '--prefix', prefix, spec]);
  computer.command = [join(prefix, 'bin/covey')];
  await computer.addAgent(join(prefix, 'lib/node_modules/covey'));
}

/** Returns the tarball's path. */
export async function pack(computer: Computer, checkout: string): Promise<string> {
  const folder = computer.folder('packed');
  const command = ['npm', 'pack', '--silent', '--pack-destination', folder];
  return join(folder, (await computer.succeed(command, { cwd: checkout })).trim());
}
