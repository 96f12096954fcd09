import { execFile } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { createClient } from '@covey/client';
import { freePort } from '@covey/embedded';
import { cleanEnv, program, scratchFolder, TestUser } from '@covey/testing';

/** The Node that `npm run bench` was typed under, and not the one that Covey provisions. */
export const USERS_NODE = process.env.npm_node_execpath ?? process.execPath;

/** Covey as a person runs it, through `covey up` with every default, in a scratch home. */
export class Installation {
  readonly home = scratchFolder();
  user!: TestUser;
  private readonly env = { ...cleanEnv(this.home), COVEY_TOOLS: process.env.COVEY_TOOLS };
  private port?: number;

  async run(command: string, ...args: string[]): Promise<string> {
    const options = { cwd: this.home, env: this.env, maxBuffer: Infinity };
    return (await promisify(execFile)(command, args, options)).stdout;
  }

  covey(...args: string[]): Promise<string> {
    return this.run(USERS_NODE, resolve('apps/cli/bin/covey.mjs'), ...args);
  }

  async up(): Promise<void> {
    this.port ??= await freePort();
    await this.covey('up', '--detach', '--port', String(this.port));
  }

  async install(): Promise<void> {
    await this.up();
    await this.covey(
      'agent',
      'add',
      'scripted',
      '--acp',
      '--scripted',
      '--',
      ...program('scripted-agent'),
    );
    const { url, token } = this.read<{ url: string; token: string }>('credentials.json');
    const { user } = await createClient({ url, token }).getMe();
    this.user = new TestUser(user.id, url, token);
  }

  /** Resident memory of the supervisor and all below it. Shared pages count once per process. */
  async memory(): Promise<{ megabytes: number; processes: number }> {
    const { supervisor } = this.read<{ supervisor: { pid: number } }>('stack/state.json');
    const listing = await this.run('ps', 'ax', '-o', 'pid=,ppid=,rss=');
    const all = listing
      .trim()
      .split('\n')
      .map((line) => line.trim().split(/\s+/).map(Number));
    const tree = all.filter(([pid]) => pid === supervisor.pid);
    for (const [parent] of tree) tree.push(...all.filter(([, ppid]) => ppid === parent));
    const kibibytes = tree.reduce((sum, [, , rss = 0]) => sum + rss, 0);
    return { megabytes: (kibibytes * 1024) / 1e6, processes: tree.length };
  }

  async remove(): Promise<void> {
    await this.covey('down');
    rmSync(this.home, { recursive: true, force: true });
  }

  private read<Shape>(path: string): Shape {
    return JSON.parse(readFileSync(join(this.home, '.covey', path), 'utf8')) as Shape;
  }
}
