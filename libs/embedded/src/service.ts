import { type ChildProcess, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { CoveyError } from '@covey/contracts';
import type { UserIds } from './unprivileged';

const START_TIMEOUT_MS = 120_000;
const STOP_TIMEOUT_MS = 20_000;
const POLL_MS = 25;
const TAIL_LENGTH = 4_000;

export interface ServiceOptions {
  /** Receives all that the process prints. */
  onOutput?: (text: string) => void;
  /** Gives it a process group of its own, which Ctrl-C does not reach. */
  detached?: boolean;
}

export interface ServiceSpec extends ServiceOptions {
  name: string;
  command: [string, ...string[]];
  cwd: string;
  env: NodeJS.ProcessEnv;
  user?: UserIds;
  /** Polled after each start, with the end of the output so far. */
  isReady: (output: string) => boolean | Promise<boolean>;
  stopSignal?: NodeJS.Signals;
}

/** A server in a child process. It can be started again after it has ended. */
export class Service {
  /** Settles when the latest process has ended, with its exit code or signal. */
  exited: Promise<number | string> = Promise.resolve(0);
  readonly spec: ServiceSpec;
  private child?: ChildProcess;
  private tail = '';

  constructor(spec: ServiceSpec) {
    this.spec = spec;
  }

  /** Undefined when it is not running. */
  get pid(): number | undefined {
    return this.child?.pid;
  }

  /** Spawns at once, and resolves when it is ready. A failure holds its last output. */
  async start(): Promise<void> {
    const child = this.spawn();
    const deadline = Date.now() + START_TIMEOUT_MS;
    while (!(await this.spec.isReady(this.tail))) {
      if (this.child !== child) throw this.failure(`it ended with ${await this.exited}`);
      if (Date.now() > deadline) {
        await this.kill();
        throw this.failure(`it was not ready after ${START_TIMEOUT_MS / 1000} seconds`);
      }
      await sleep(POLL_MS);
    }
  }

  /** Asks it to end, and kills it if it does not. */
  async stop(): Promise<void> {
    const timer = setTimeout(() => this.child?.kill('SIGKILL'), STOP_TIMEOUT_MS);
    this.child?.kill(this.spec.stopSignal ?? 'SIGTERM');
    await this.exited;
    clearTimeout(timer);
  }

  async kill(): Promise<void> {
    this.child?.kill('SIGKILL');
    await this.exited;
  }

  private spawn(): ChildProcess {
    const { name, command, cwd, env, user, detached, onOutput } = this.spec;
    if (this.child) throw new CoveyError('wrong_state', `${name} is already running.`);
    const [program, ...args] = command;
    const child = spawn(program, args, {
      cwd,
      env,
      ...user,
      detached,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const record = (text: string): void => {
      this.tail = (this.tail + text).slice(-TAIL_LENGTH);
      onOutput?.(text);
    };
    this.tail = '';
    this.child = child;
    child.stdout.setEncoding('utf8').on('data', record);
    child.stderr.setEncoding('utf8').on('data', record);
    child.on('error', (error) => record(`${error.message}\n`));
    // Postgres's backends share its pipes, so `close` also waits until its shared memory is free.
    this.exited = new Promise((resolve) => {
      child.once('close', (code, signal) => {
        this.child = undefined;
        resolve(code ?? String(signal));
      });
    });
    return child;
  }

  private failure(reason: string): CoveyError {
    const message = `${this.spec.name} did not start: ${reason}.\n${this.tail}`;
    return new CoveyError('internal', message.trimEnd());
  }
}

export interface ServerOptions extends ServiceOptions {
  /** Its own folder. What is there from an earlier run is kept. */
  dir: string;
  /** The default is a free one. */
  port?: number;
}

/** A service that clients reach by a URL, which holds its password. */
export class EmbeddedServer extends Service {
  readonly url: string;
  readonly port: number;

  constructor(url: string, spec: ServiceSpec) {
    super(spec);
    this.url = url;
    this.port = Number(new URL(url).port);
  }
}
