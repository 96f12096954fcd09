import { hostname } from 'node:os';
import { createClient } from '@covey/client';
import {
  createMachineKey,
  expandHome,
  isWithin,
  type MachineConfig,
  writeMachine,
} from '@covey/host/machine';

const DEFAULT_MAX_JOBS = 4;

export interface EnrollmentRequest extends Partial<Pick<MachineConfig, 'name' | 'maxJobs'>> {
  url: string;
  token: string;
  folders: string[];
}

/** Spends the token. The machine's settings change only once the server has agreed. */
export async function enrollMachine(
  home: string,
  request: EnrollmentRequest,
): Promise<MachineConfig> {
  const { url, token, folders, name = hostname(), maxJobs = DEFAULT_MAX_JOBS } = request;
  const publicKey = await createMachineKey(home);
  const host = await createClient({ url }).enrollHost({ token, name, publicKey });
  const machine = { url, hostId: host.id, name: host.name, folders, maxJobs };
  await writeMachine(home, machine);
  return machine;
}

/** Adds each folder that the others do not already cover. */
export function withFolders(folders: string[], more: string[]): string[] {
  return more.reduce(
    (all, folder) =>
      all.some((root) => isWithin(expandHome(root), folder)) ? all : [...all, folder],
    folders,
  );
}
