import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { cleanEnv, program, scratchFolder } from '@covey/testing';
import { spawn as spawnInPty } from 'node-pty';

export interface Ended {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface Running {
  /** Waits for output that matches, after all that was matched before. */
  sees(pattern: RegExp): Promise<RegExpExecArray>;
  type(keys: string): void;
  kill(signal: NodeJS.Signals): void;
  /** On a terminal, `stdout` holds both streams. */
  ended: Promise<Ended>;
}

interface CallOptions {
  env?: Record<string, string>;
  cwd?: string;
  input?: string | Uint8Array;
}

/** The built CLI, as one person runs it, with a home of their own. */
export class CoveyCommand {
  readonly folder = scratchFolder();
  readonly home: string;
  private readonly running = new Set<Running>();

  constructor(home?: string) {
    this.home = home ?? join(this.folder, '.covey');
  }

  run(args: string[], options: CallOptions = {}): Promise<Ended> {
    return this.start(args, options).ended;
  }

  /** The result of a command that must succeed. */
  async json<Result>(...args: string[]): Promise<Result> {
    const { code, stdout, stderr } = await this.run([...args, '--json']);
    if (code !== 0) throw new Error(`covey ${args.join(' ')} exited with ${code}:\n${stderr}`);
    return JSON.parse(stdout) as Result;
  }

  start(args: string[], options: CallOptions = {}): Running {
    const [node, ...words] = program('cli', ...args);
    const child = spawn(node, words, this.surroundings(options));
    const log = new Log();
    const streams = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text: string) => {
        streams[name] += text;
        log.add(text);
      });
    }
    // The command may refuse its input without reading all of it.
    child.stdin.on('error', () => undefined).end(options.input);
    return this.track(log, {
      type: (keys) => child.stdin.write(keys),
      kill: (signal) => child.kill(signal),
      ended: once(child, 'close').then(() => ({ code: child.exitCode, ...streams })),
    });
  }

  startOnTerminal(args: string[], options: CallOptions = {}): Running {
    const size = { name: 'xterm-256color', cols: 120, rows: 40 };
    const [node, ...words] = program('cli', ...args);
    const pty = spawnInPty(node, words, {
      ...size,
      ...this.surroundings(options),
    });
    const log = new Log();
    pty.onData((text) => log.add(text));
    return this.track(log, {
      type: (keys) => pty.write(keys),
      kill: (signal) => pty.kill(signal),
      ended: new Promise((done) => {
        pty.onExit(({ exitCode }) => done({ code: exitCode, stdout: log.text(), stderr: '' }));
      }),
    });
  }

  async remove(): Promise<void> {
    for (const command of this.running) command.kill('SIGKILL');
    await Promise.all([...this.running].map(({ ended }) => ended));
    rmSync(this.folder, { recursive: true, force: true });
  }

  private surroundings({ env, cwd }: CallOptions): { cwd: string; env: NodeJS.ProcessEnv } {
    const places = {
      COVEY_HOME: this.home,
      COVEY_TOOLS: join(this.folder, 'tools'),
    };
    return { cwd: cwd ?? this.folder, env: { ...cleanEnv(this.folder), ...places, ...env } };
  }

  private track(log: Log, command: Omit<Running, 'sees'>): Running {
    const running = { ...command, sees: (pattern: RegExp) => log.next(pattern, command.ended) };
    this.running.add(running);
    void command.ended.then(() => this.running.delete(running));
    return running;
  }
}

class Log {
  private raw = '';
  private seen = 0;
  private grown = Promise.withResolvers<void>();

  add(text: string): void {
    this.raw += text;
    this.grown.resolve();
    this.grown = Promise.withResolvers();
  }

  text(): string {
    return stripVTControlCharacters(this.raw).replaceAll('\r', '');
  }

  async next(pattern: RegExp, ended: Promise<Ended>): Promise<RegExpExecArray> {
    for (let over = false; ; over = Boolean(await Promise.race([this.grown.promise, ended]))) {
      const match = pattern.exec(this.text().slice(this.seen));
      if (match) {
        this.seen += match.index + match[0].length;
        return match;
      }
      if (over) throw new Error(`The command ended without printing ${pattern}:\n${this.text()}`);
    }
  }
}
