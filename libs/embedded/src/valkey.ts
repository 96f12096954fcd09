import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { freePort, LOOPBACK } from './ports';
import { installedProgram, openServerFolder } from './server-folder';
import { EmbeddedServer, type ServerOptions } from './service';

/** A Valkey that is ready to `start`. It keeps no data on disk, so every start is empty. */
export async function prepareValkey(options: ServerOptions): Promise<EmbeddedServer> {
  const { dir, port = await freePort(), ...service } = options;
  const password = await openServerFolder(dir);
  const config = join(dir, 'valkey.conf');
  const settings = [
    `bind ${LOOPBACK}`,
    `port ${port}`,
    `requirepass ${password}`,
    'save ""',
    'appendonly no',
    'maxmemory-policy noeviction',
  ];
  await writeFile(config, `${settings.join('\n')}\n`, { mode: 0o600 });

  return new EmbeddedServer(`redis://:${password}@${LOOPBACK}:${port}`, {
    ...service,
    name: 'Valkey',
    command: [installedProgram('valkey-server'), config],
    cwd: dir,
    env: { LC_ALL: 'C' },
    isReady: (output) => output.includes('Ready to accept connections'),
  });
}
