import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { HostEvent } from '@covey/contracts';
import { Repo, scratchFolder } from '@covey/testing';
import { afterEach } from '@jest/globals';
import { acceptJob, JobWorkspace } from './index';

export const never = new AbortController().signal;

export const lines = (...items) => items.map((item) => `${item}\n`).join('');

/** Twelve numbered lines, with some replaced. */
export const numbered = (edits = {}) =>
  lines(...Array.from({ length: 12 }, (_, index) => edits[index + 1] ?? `line ${index + 1}`));

const folders = [];
afterEach(() => {
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true });
});

/** A user with no git identity, their repository, and a Covey home, all under awkward names. */
export function scene(files?) {
  const folder = scratchFolder();
  folders.push(folder);
  const userHome = join(folder, 'user');
  mkdirSync(userHome);
  const home = join(userHome, "covey's 家");
  const env = { PATH: process.env.PATH, HOME: userHome, GIT_CONFIG_NOSYSTEM: '1' };
  const user = Repo.create(join(userHome, 'my @项目'), files);
  let count = 0;

  function job(options = {}) {
    const events = [];
    const outputs = {
      open() {
        const chunks = [];
        return {
          write: (chunk) => chunks.push(Buffer.from(chunk)),
          end: () => ({ text: `${Buffer.concat(chunks)}`, bytes: Buffer.concat(chunks).length }),
        };
      },
    };
    const reporter = { emit: (event) => events.push(HostEvent.parse(event)), outputs };
    const jobId = `job${++count}`;
    const all = { home, jobId, title: '-Fix it', dir: user.dir, env, reporter, ...options };
    const last = (type) => events.findLast((event) => event.type === type);
    // A new object for every call, as if the keeper had been replaced in between.
    const workspace = () => new JobWorkspace(all);
    return {
      id: jobId,
      branch: `covey/${jobId}`,
      agent: new Repo(join(all.home, 'worktrees', jobId)),
      events,
      last,
      workspace,
      accept: () => acceptJob(all),
      async save() {
        await workspace().save();
        return last('workspace.saved').changes;
      },
    };
  }

  async function start(options?) {
    const made = job(options);
    const reserved = await made.workspace().reserve();
    await made.workspace().prepare(never);
    return { ...made, ...reserved };
  }

  /** A job whose agent has written these files, saved. */
  async function finished(edits, options?) {
    const made = await start(options);
    made.agent.write(edits);
    return { ...made, changes: await made.save() };
  }

  return { folder, userHome, home, env, user, job, start, finished };
}

/** Every file outside `.git`, with its content. */
export function filesOf(repo) {
  const paths = readdirSync(repo.dir, { recursive: true, encoding: 'utf8' }).sort();
  return Object.fromEntries(
    paths
      .filter((path) => !/^\.git($|\/)/.test(path) && lstatSync(join(repo.dir, path)).isFile())
      .map((path) => [path, repo.read(path)]),
  );
}

/** All of a checkout that Covey must leave alone. */
export function stateOf(repo) {
  const gitDir = repo.git('rev-parse', '--absolute-git-dir');
  return {
    files: filesOf(repo),
    index: createHash('sha1')
      .update(readFileSync(join(gitDir, 'index')))
      .digest('hex'),
    head: readFileSync(join(gitDir, 'HEAD'), 'utf8'),
    refs: repo
      .git('for-each-ref')
      .replace(/^.*\/covey\/.*\n?/gm, '')
      .trim(),
  };
}

export const pathsOf = (changes) => changes.files.map((file) => file.path);
