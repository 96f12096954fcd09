import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { isWithin, type MachineConfig, readMachine, writeMachine } from '@covey/host/machine';
import { isDemoHome, sampleRepository } from './demo';
import { enrollMachine, withFolders } from './enrollment';
import type { Owner } from './owner';

/** Enrolls this machine with its own server, unless it is enrolled with this or another one. */
export async function enrollHere(home: string, owner: Owner): Promise<MachineConfig> {
  const machine = await readMachine(home);
  const { items: hosts } = await owner.client.listHosts();
  if (machine && hosts.some(({ id }) => id === machine.hostId)) {
    const moved = { ...machine, url: owner.url };
    await writeMachine(home, moved);
    return moved;
  }
  if (machine && !owner.isThisServer(machine.url)) return machine;

  const demo = isDemoHome(home);
  const { token } = await owner.client.createEnrollment();
  return enrollMachine(home, {
    name: demo ? 'demo' : undefined,
    folders: [demo ? sampleRepository(home) : homedir()],
    ...machine,
    url: owner.url,
    token,
  });
}

/** Allows the folder in which `covey up` was typed, and returns the settings as they then are. */
export async function allowCurrentFolder(
  home: string,
  machine: MachineConfig,
): Promise<MachineConfig> {
  const here = process.cwd();
  if (isDemoHome(home) || isWithin(realpathSync(home), here)) return machine;
  const widened = { ...machine, folders: withFolders(machine.folders, [here]) };
  await writeMachine(home, widened);
  return widened;
}
