import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import type { ProcessRow } from './process-table';

/** A random number that every process below a keeper inherits. */
export interface Mark {
  value: string;
  /** Whether it is in a resource limit as well as in the environment. */
  isIndelible: boolean;
}

/** What ties processes to a session, kept on disk for the keeper that follows a dead one. */
export interface Evidence {
  marks: string[];
  /** Start times by pid. */
  seen: Record<number, string>;
}

/** The mark is in the name, so that a Covey that runs inside a session adds to it. */
export function markVariable(mark: string): string {
  return `COVEY_MARK_${mark}`;
}

/**
 * A process can clear or overwrite its environment. Linux has a limit on file locks that it
 * passes on to every descendant and has not enforced since 2.4, which makes a mark that stays.
 */
export function markThisProcess(): Mark {
  const value = String(randomInt(2 ** 47, 2 ** 48));
  process.env[markVariable(value)] = '1';
  try {
    execFileSync('prlimit', [`--pid=${process.pid}`, `--locks=${value}:`], { stdio: 'ignore' });
    return { value, isIndelible: true };
  } catch {
    return { value, isIndelible: false };
  }
}

/**
 * A session's processes: those that are marked or were seen to be its own, their children, and
 * the members of the groups that they lead. A folder or a name in common proves nothing.
 */
export function membersOf(table: ProcessRow[], evidence: Evidence, keeper: number): ProcessRow[] {
  const isProven = (row: ProcessRow): boolean =>
    evidence.seen[row.pid] === row.started ||
    evidence.marks.some(
      (mark) => row.lockLimit === mark || row.environment.includes(`${markVariable(mark)}=`),
    );
  const children = Map.groupBy(table, (row) => row.parent);
  const groups = Map.groupBy(table, (row) => row.group);

  const members = new Set(table.filter((row) => row.pid === keeper || isProven(row)));
  for (const { pid } of members) {
    for (const row of children.get(pid) ?? []) members.add(row);
    for (const row of groups.get(pid) ?? []) members.add(row);
  }
  return [...members].filter((row) => row.pid !== keeper);
}
