import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { ndJsonStream, type Stream } from '@agentclientprotocol/sdk/unstable';
import { LIMITS } from '@covey/contracts';

const TERM_GRACE_MS = 1000;
const STDERR_CHARACTERS = 2000;

/** An agent's process group, and the ACP messages on its pipes. */
export class AgentProcess {
  readonly stream: Stream;
  /** How it ended, once its whole group has. */
  readonly ended: Promise<string>;
  private stderr = '';
  private gate?: PromiseWithResolvers<void>;
  private ending?: Promise<void>;

  private constructor(
    private readonly child: ChildProcessWithoutNullStreams,
    readonly pid: number,
  ) {
    child.stdin.on('error', () => undefined);
    child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
      this.stderr = (this.stderr + chunk).slice(-STDERR_CHARACTERS);
    });
    this.stream = ndJsonStream(Writable.toWeb(child.stdin), ReadableStream.from(this.read()), {
      // A message may hold an output twice, escaped, and one over the limit must be cut, not fatal.
      maxMessageBytes: 16 * LIMITS.outputBytes,
    });
    const closed = once(child, 'close');
    this.ended = once(child, 'exit').then(async ([code, signal]) => {
      await this.end();
      // A process that left the group may hold the pipes open for ever.
      await Promise.race([closed, sleep(1000, undefined, { ref: false })]);
      child.stdout.destroy();
      child.stderr.destroy();
      return signal ? `was ended by ${signal}` : `exited with code ${code}`;
    });
  }

  static async start(
    program: string,
    args: string[],
    options: { cwd: string; env: NodeJS.ProcessEnv },
  ): Promise<AgentProcess> {
    const child = spawn(program, args, { ...options, detached: true });
    if (child.pid === undefined) throw (await once(child, 'error'))[0];
    return new AgentProcess(child, child.pid);
  }

  /** The end of what it wrote to standard error. */
  get lastWords(): string {
    return stripVTControlCharacters(this.stderr).trim().toWellFormed();
  }

  pause(): void {
    if (!this.ending) this.gate ??= Promise.withResolvers();
  }

  resume(): void {
    this.gate?.resolve();
    this.gate = undefined;
  }

  /** Lets the group save its conversation, then kills what is left of it. */
  end(): Promise<void> {
    return (this.ending ??= this.terminate());
  }

  private async terminate(): Promise<void> {
    this.resume();
    this.child.stdin.end();
    this.signal('SIGTERM');
    const deadline = performance.now() + TERM_GRACE_MS;
    while (this.signal(0)) {
      if (performance.now() > deadline) return void this.signal('SIGKILL');
      await sleep(10);
    }
  }

  private signal(signal: NodeJS.Signals | 0): boolean {
    try {
      return process.kill(-this.pid, signal);
    } catch {
      return false;
    }
  }

  private async *read(): AsyncIterable<Uint8Array> {
    for await (const chunk of this.child.stdout) {
      await this.gate?.promise;
      yield chunk;
    }
  }
}
