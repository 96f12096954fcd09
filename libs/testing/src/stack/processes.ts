import { execFileSync } from 'node:child_process';

function ps(field: string, pid: number): string {
  try {
    return execFileSync('ps', ['-o', `${field}=`, '-p', String(pid)], { encoding: 'utf8' }).trim();
  } catch {
    return '';
  }
}

/** A process that has ended but has not been reaped does not count. */
export const isRunning = (pid: number): boolean => /^[^Z]/.test(ps('stat', pid));

export const parentOf = (pid: number): number => Number(ps('ppid', pid));
