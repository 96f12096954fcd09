import { execFile } from 'node:child_process';
import { constants, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';

export interface UserIds {
  uid: number;
  gid: number;
}

/** How to start a program that refuses to run as root. Empty for any other user. */
export interface Unprivileged {
  /** Who must own the files that it writes. */
  owner?: UserIds;
  /** For `spawn`. */
  user?: UserIds;
  /** Goes before its command. */
  wrapper: string[];
}

const NOBODY = { uid: 65534, gid: 65534 };
/** On macOS `nobody` is -2, which Node's calls disagree on how to write. */
const DAEMON = { uid: 1, gid: 1 };

/**
 * No other user can enter root's home, so the program needs a way to `folders`. On Linux it keeps
 * the one capability that opens folders, which unlike a user namespace works in a container. macOS
 * has no capabilities, so there each closed folder on the way lets that user through, and not list it.
 */
export async function dropRoot(folders: string[]): Promise<Unprivileged> {
  if (process.getuid?.() !== 0) return { wrapper: [] };
  if (process.platform === 'darwin') {
    const closed = closedFolders(folders);
    const entry = 'user:daemon allow search,readattr';
    if (closed.length > 0) await promisify(execFile)('/bin/chmod', ['+a', entry, ...closed]);
    return { owner: DAEMON, user: DAEMON, wrapper: [] };
  }
  const wrapper = [
    'setpriv',
    `--reuid=${NOBODY.uid}`,
    `--regid=${NOBODY.gid}`,
    '--clear-groups',
    '--securebits=+no_setuid_fixup',
    '--inh-caps=+dac_override',
    '--ambient-caps=+dac_override',
  ];
  return { owner: NOBODY, wrapper };
}

/** Of these folders and those above them, the ones that other users can't pass through. */
export function closedFolders(folders: string[]): string[] {
  const onTheWay = new Set<string>();
  for (let path of [...folders, ...folders.map((folder) => realpathSync(folder))]) {
    for (; !onTheWay.has(path); path = dirname(path)) onTheWay.add(path);
  }
  const real = new Set([...onTheWay].map((path) => realpathSync(path)));
  return [...real].filter((path) => (statSync(path).mode & constants.S_IXOTH) === 0);
}
