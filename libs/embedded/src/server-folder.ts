import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

/** Makes a server's private folder if there is none, and returns the password kept in it. */
export async function openServerFolder(dir: string): Promise<string> {
  await mkdir(dir, { recursive: true, mode: 0o700 });
  const file = join(dir, 'password');
  if (!existsSync(file)) {
    await writeFile(`${file}.new`, randomBytes(24).toString('hex'), { mode: 0o600, flush: true });
    await rename(`${file}.new`, file);
  }
  return readFile(file, 'utf8');
}

/** The servers are installed beside the Node that runs Covey. */
export function installedProgram(name: string): string {
  return join(dirname(process.execPath), name);
}
