import { type Client, createClient } from '@covey/client';
import { CoveyError, type OneTimeLink } from '@covey/contracts';
import { writePrivateFile } from '@covey/host/machine';
import { type Credentials, readCredentials, saveCredentials } from '../connection';
import { runProgram } from './programs';
import { serverEnvironment } from './server';
import { readRecord, type ServerState, stackPath } from './state';

/** The first admin of this home's server, for whom `covey up` acts. */
export interface Owner extends Credentials {
  client: Client;
  /** Whether an address is this server's, now or at its last start. */
  isThisServer(url: string): boolean;
  /** Call once all that named the last address has followed. */
  remember(): void;
}

function ownerFile(home: string): string {
  return stackPath(home, 'owner.json');
}

/** As of the last start. */
export function readOwnerLogin(home: string): Credentials | undefined {
  return readRecord<Credentials>(ownerFile(home));
}

/** Its token is kept apart from the CLI's login, which may be to another server or as another. */
export async function signInOwner(home: string, server: ServerState): Promise<Owner> {
  const { url } = server;
  const last = readOwnerLogin(home);
  const token =
    last && (await isAccepted({ url, token: last.token }))
      ? last.token
      : await newToken(home, server);
  return {
    url,
    token,
    client: createClient({ url, token }),
    isThisServer: (other) => [url, server.publicUrl, last?.url].includes(other),
    remember: () => writePrivateFile(ownerFile(home), `${JSON.stringify({ url, token })}\n`),
  };
}

/** Signs the CLI in, unless it is signed in to another server, whose address is then returned. */
export async function signInCli(home: string, owner: Owner): Promise<string | undefined> {
  const { url } = owner;
  const saved = await readCredentials(home).catch(() => undefined);
  if (saved && !owner.isThisServer(saved.url)) return saved.url;
  const stillWorks = saved && (await isAccepted({ url, token: saved.token }));
  await saveCredentials(home, { url, token: stillWorks ? saved.token : owner.token });
  return undefined;
}

async function isAccepted(credentials: Credentials): Promise<boolean> {
  try {
    await createClient(credentials).getMe();
    return true;
  } catch (error) {
    if (error instanceof CoveyError && error.code === 'unauthenticated') return false;
    throw error;
  }
}

async function newToken(home: string, server: ServerState): Promise<string> {
  const { USER } = process.env;
  const args = ['sign-in-link', ...(USER ? ['--name', USER] : [])];
  const output = await runProgram('admin', args, serverEnvironment(home, server));
  const { token } = JSON.parse(output) as OneTimeLink;
  return (await createClient({ url: server.url }).login({ token, name: 'covey up' })).token;
}
