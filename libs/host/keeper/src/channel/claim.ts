import { randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasErrorCode, homePaths } from '@covey/host/machine';

const ATTEMPTS = 8;
const CHECK_MS = 5000;

/** The right to be the only process of a name. It lapses when the process dies, however it dies. */
export interface Claim {
  /** False once somebody has deleted the socket, and with it the proof. */
  isHeld(): boolean;
  onLost(listener: () => void): void;
  release(): void;
}

/**
 * A socket's path is limited to about 104 bytes and `COVEY_HOME` is not, so the node agent and
 * the keepers work in the folder of their sockets and use relative paths.
 */
export function enterSocketFolder(home: string): void {
  const { sockets } = homePaths(home);
  mkdirSync(sockets, { recursive: true, mode: 0o700 });
  chmodSync(sockets, 0o700);
  process.chdir(sockets);
}

/**
 * Undefined if a live process holds `name`.
 *
 * A contender listens on a socket of its own, and only then looks for rivals that answer. Of any
 * two, the later one sees the earlier, so both can't win; if both withdraw, they try again. No
 * path is used twice and no pid is trusted, so whatever a crash leaves behind is harmless.
 */
export async function claim(
  name: string,
  serve: (socket: Socket) => void = (socket) => socket.destroy(),
): Promise<Claim | undefined> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const unique = randomBytes(6).toString('hex');
    const path = `${name}@${unique}`;
    let won = false;
    const server = createServer((socket) => (won ? serve(socket) : socket.destroy()));
    // Between bind and listen a socket refuses callers, and a rival would clear it away as dead.
    await once(server.listen({ path: `./${unique}` }), 'listening');
    renameSync(unique, path);
    const release = (): void => {
      rmSync(path, { force: true });
      server.close();
    };

    const rival = await dial(name, path);
    won = !rival;
    if (!rival) {
      const isHeld = (): boolean => existsSync(path);
      const onLost = (listener: () => void): void => {
        setInterval(() => isHeld() || listener(), CHECK_MS).unref();
      };
      return { isHeld, onLost, release };
    }
    rival.destroy();
    release();
    await sleep(randomInt(5, 60));
  }
  return undefined;
}

/** Connects to the process that holds `name`, and clears away the sockets of dead ones. */
export async function dial(name: string, ownPath?: string): Promise<Socket | undefined> {
  for (const path of readdirSync('.')) {
    if (!path.startsWith(`${name}@`) || path === ownPath) continue;
    const socket = connect({ path });
    try {
      await once(socket, 'connect');
      // A reset is followed by `close`, which is what callers act on.
      return socket.on('error', () => undefined);
    } catch (error) {
      if (!hasErrorCode(error, 'ECONNREFUSED', 'ECONNRESET', 'ENOENT')) throw error;
      rmSync(path, { force: true });
    }
  }
  return undefined;
}
