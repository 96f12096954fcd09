import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** Paths and their contents. Null deletes a file. */
export type Files = Record<string, string | Uint8Array | null>;

/** A folder in which a test writes files and runs git, as a person with no git settings would. */
export class Repo {
  readonly dir: string;

  constructor(dir: string) {
    this.dir = dir;
  }

  /** Creates a repository on `main`. With no files it has no commit. */
  static create(dir: string, files?: Files): Repo {
    mkdirSync(dir, { recursive: true });
    const repo = new Repo(dir);
    repo.git('init', '--quiet', '--template=', '--initial-branch=main');
    if (files) repo.commit('Start', files);
    return repo;
  }

  /** Returns the output, less its last newline. */
  git(...args: string[]): string {
    return execFileSync('git', args, {
      cwd: this.dir,
      encoding: 'utf8',
      stdio: 'pipe',
      maxBuffer: Infinity,
      env: {
        PATH: process.env.PATH,
        GIT_CONFIG_GLOBAL: '/dev/null',
        GIT_CONFIG_NOSYSTEM: '1',
        GIT_OPTIONAL_LOCKS: '0',
        GIT_AUTHOR_NAME: 'Test',
        GIT_AUTHOR_EMAIL: 'test@example.com',
        GIT_COMMITTER_NAME: 'Test',
        GIT_COMMITTER_EMAIL: 'test@example.com',
      },
    }).replace(/\n$/, '');
  }

  write(files: Files): void {
    for (const [name, content] of Object.entries(files)) {
      const path = join(this.dir, name);
      if (content === null) {
        rmSync(path, { force: true, recursive: true });
      } else {
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, content);
      }
    }
  }

  read(path: string): string {
    return readFileSync(join(this.dir, path), 'utf8');
  }

  /** Writes the files, commits everything, and returns the commit's id. */
  commit(message: string, files: Files = {}): string {
    this.write(files);
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '--message', message);
    return this.git('rev-parse', 'HEAD');
  }
}

/** An empty temporary folder, by its real path. The caller removes it. */
export function scratchFolder(): string {
  return realpathSync(mkdtempSync(join(tmpdir(), 'covey-')));
}
