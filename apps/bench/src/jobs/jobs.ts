import { setTimeout as sleep } from 'node:timers/promises';
import { Installation, USERS_NODE } from '../installation';
import { elapsed, medians } from '../measure';
import { figure, type Row } from '../table';
import { jobStart } from './job-start';
import { deltas, longTimeline } from './streaming';

const IDLE_MS = 30_000;

async function* commands(covey: Installation): AsyncIterable<Row> {
  const [node, version, list, rest] = await medians(
    21,
    () => elapsed(() => covey.run(USERS_NODE, '-e', '0')),
    () => elapsed(() => covey.covey('--version')),
    () => elapsed(() => covey.covey('job', 'list')),
    () => elapsed(() => covey.user.client.listJobs()),
  );
  const baseline = `node -e 0 ${figure(node, 'ms')}`;
  yield { name: 'covey --version', value: version / node, unit: '×', target: 2, baseline };
  yield { name: 'The list of jobs: covey job list', value: list, unit: 'ms', baseline };
  yield { name: 'The list of jobs: REST', value: rest, unit: 'ms' };
}

async function idleMemory(covey: Installation, name: string): Promise<Row> {
  await sleep(IDLE_MS);
  const { megabytes, processes } = await covey.memory();
  return {
    name,
    value: megabytes,
    unit: 'MB',
    target: 700,
    baseline: `RSS summed over ${processes} processes`,
  };
}

export async function* benchmarkJobs(): AsyncIterable<Row> {
  const covey = new Installation();
  try {
    await covey.install();
    yield* jobStart(covey);
    yield* deltas(covey);
    yield* longTimeline(covey);
    yield* commands(covey);
    yield await idleMemory(covey, 'Idle memory, after all of the above');

    const [up] = await medians(3, async () => {
      await covey.covey('down');
      return elapsed(() => covey.up());
    });
    yield { name: 'A second covey up', value: up / 1000, unit: 's', target: 10 };
    yield await idleMemory(covey, 'Idle memory, after a start');
  } finally {
    await covey.remove();
  }
}
