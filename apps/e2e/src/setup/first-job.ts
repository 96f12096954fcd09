import { join } from 'node:path';
import { Repo, script } from '@covey/testing';
import type { Computer } from './computer';

/** Runs a job from the CLI in a new repository, and returns what its branch then holds. */
export async function runJob(computer: Computer, text: string): Promise<string> {
  const repo = Repo.create(join(computer.home, `repo ${text}`), { 'note.txt': 'before' });
  const prompt = script([{ write: 'note.txt', content: text }]);
  const job = await computer.json(['run', '--agent', 'helper', '--dir', repo.dir, prompt]);
  return repo.git('show', `${job.branch}:note.txt`);
}
