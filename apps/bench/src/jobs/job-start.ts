import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Repo, script, type Files } from '@covey/testing';
import type { Installation } from '../installation';
import { elapsed, medians, now } from '../measure';
import { figure, type Row } from '../table';
import { playBare } from './bare-agent';
import { follow, jobEnded } from './follow';

/** Jobs arrive one at a time, at a machine that has finished with the last. */
const PAUSE_MS = 700;

const timingPrompt = (): string => script([{ echo: 'timing' }]);
const promptAt = (said?: string | null): number =>
  (JSON.parse(said ?? '') as { promptAt: number }).promptAt;

function sources(count: number, folder: string): Files {
  const file = (n: number): [string, string] => [
    `${folder}/${n % 100}/${n}.js`,
    `export const n = ${n};\n`.repeat(40),
  ];
  return Object.fromEntries(Array.from({ length: count }, (_, n) => file(n)));
}

/** From a call's start to the agent having its prompt. `start` gives what the agent then said. */
async function toPrompt(start: () => Promise<string | null | undefined>): Promise<number> {
  await sleep(PAUSE_MS);
  const calledAt = now();
  return promptAt(await start()) - calledAt;
}

export async function* jobStart(covey: Installation): AsyncIterable<Row> {
  const { user, home } = covey;
  const bare = (): Promise<number> =>
    toPrompt(async () => {
      let said = '';
      await playBare(home, timingPrompt(), (text) => (said += text));
      return said;
    });
  const overRest = (repo: Repo) => (): Promise<number> =>
    toPrompt(async () => {
      const { id, sessionId } = await user.client.submitJob({
        agent: 'scripted',
        dir: repo.dir,
        prompt: timingPrompt(),
      });
      await follow(user, sessionId, jobEnded);
      return (await user.client.getJob({ id })).result;
    });
  const overCli = (repo: Repo) => (): Promise<number> =>
    toPrompt(async () => {
      const job = await covey.covey(
        'run',
        '--json',
        '--agent',
        'scripted',
        '--dir',
        repo.dir,
        timingPrompt(),
      );
      return (JSON.parse(job) as { result: string }).result;
    });
  let copies = 0;
  const byHand = (repo: Repo, dependencies: boolean) => (): Promise<number> =>
    elapsed(async () => {
      const path = join(home, `by-hand-${++copies}`);
      repo.git('worktree', 'add', '--detach', path);
      if (dependencies) await covey.run('cp', '-a', join(repo.dir, 'node_modules'), path);
    });

  const small = Repo.create(join(home, 'small'), sources(50, 'src'));
  const [alone, rest, checkout] = await medians(21, bare, overRest(small), byHand(small, false));
  yield {
    name: 'Job to prompt, added: REST, 50 files',
    value: rest - alone,
    unit: 'ms',
    target: 150,
    baseline: `the agent’s own start ${figure(alone, 'ms')}; git worktree add ${figure(checkout, 'ms')}`,
  };

  const [cli] = await medians(7, overCli(small));
  yield { name: 'Job to prompt, added: covey run, 50 files', value: cli - alone, unit: 'ms' };

  small.write({ 'src/0/0.js': 'changed\n', 'notes.txt': 'new\n' });
  const [dirty] = await medians(7, overRest(small));
  yield {
    name: 'Job to prompt, added: REST, 50 files, 2 uncommitted',
    value: dirty - alone,
    unit: 'ms',
  };

  const large = Repo.create(join(home, 'large'), {
    '.gitignore': 'node_modules\n',
    ...sources(10_000, 'src'),
  });
  large.write(sources(10_000, 'node_modules'));
  const [big, copy] = await medians(3, overRest(large), byHand(large, true));
  yield {
    name: 'Job to prompt, added: REST, 10,000 files and 10,000 installed',
    value: big - alone,
    unit: 'ms',
    baseline: `git worktree add, then cp ${figure(copy, 'ms')}`,
  };
}
