import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** With the pid, this names one process for good, though pids are reused. */
  started: string;
  /** Text that holds its environment, where that can be read. */
  environment: string;
  /** Its soft limit on file locks, on Linux. */
  lockLimit?: string;
}

/** Every process that has not yet died. */
export async function readProcessTable(): Promise<ProcessRow[]> {
  return process.platform === 'linux' ? readProc() : readPs();
}

function readProc(): ProcessRow[] {
  const boot = readOrEmpty('/proc/sys/kernel/random/boot_id').trim();
  return readdirSync('/proc').flatMap((name) => {
    const stat = /^\d+$/.test(name) ? readOrEmpty(`/proc/${name}/stat`) : '';
    // The program's name comes before these, in brackets, and may hold anything.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const [state, parent, group] = fields;
    // A process whose first thread has ended shows as a zombie while its other threads run.
    const isZombie = state === 'Z' && fields[17] === '1';
    const isKernelThread = group === '0' && parent !== '0' && fields[20] === '0';
    if (!stat || isZombie || isKernelThread) return [];
    return {
      pid: Number(name),
      parent: Number(parent),
      group: Number(group),
      started: `${boot}/${fields[19]}`,
      environment: readOrEmpty(`/proc/${name}/environ`),
      lockLimit: /^Max file locks +(\d+)/m.exec(readOrEmpty(`/proc/${name}/limits`))?.[1],
    };
  });
}

/** A process may end at any moment, or be another user's. */
function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    return '';
  }
}

async function readPs(): Promise<ProcessRow[]> {
  const listing = promisify(execFile)(
    '/bin/ps',
    ['-axwwE', '-o', 'pid=,ppid=,pgid=,state=,lstart=,command='],
    { env: { LC_ALL: 'C', TZ: 'UTC' }, maxBuffer: Infinity },
  );
  return parsePs((await listing).stdout).filter((row) => row.pid !== listing.child.pid);
}

/** `ps -E` prints the environment after the command. */
export function parsePs(listing: string): ProcessRow[] {
  const rows = listing.matchAll(
    /^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(\w{3} \w{3} +\d+ \S+ \d{4})(.*)$/gm,
  );
  return Array.from(rows, ([, pid, parent, group, started = '', environment = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    started,
    environment,
  }));
}
