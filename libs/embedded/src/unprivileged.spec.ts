import { chmodSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { closedFolders } from './unprivileged';

let scratch;
beforeEach(() => (scratch = realpathSync(mkdtempSync(join(tmpdir(), 'covey-')))));
afterEach(() => rmSync(scratch, { recursive: true }));

test('only the closed folders on the way are named, on both sides of a link', () => {
  const modes = {
    home: 0o750,
    disk: 0o700,
    'disk/open': 0o755,
    'disk/open/data': 0o700,
    aside: 0o700,
  };
  for (const [name, mode] of Object.entries(modes)) {
    mkdirSync(join(scratch, name));
    chmodSync(join(scratch, name), mode);
  }
  symlinkSync(join(scratch, 'disk/open'), join(scratch, 'home/link'));

  const closed = closedFolders([join(scratch, 'home/link/data')]);
  expect(closed.filter((path) => path.startsWith(scratch)).sort()).toEqual(
    ['', 'disk', 'disk/open/data', 'home'].map((name) => join(scratch, name)),
  );
});
