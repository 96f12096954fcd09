import { script, startStack, type TestUser } from '@covey/testing';
import type { Installation } from '../installation';
import { elapsed, median, medians, now, percentile } from '../measure';
import { figure, type Row } from '../table';
import { playBare } from './bare-agent';
import { follow, turnEnded } from './follow';

const MESSAGES = 10_000;

/** Each chunk is the time at which the agent wrote it. */
const stampedPrompt = (): string => script([{ stream: 500, delayMs: 10, stamped: true }]);

async function deltaDelays(user: TestUser): Promise<number[]> {
  const { id } = await user.client.startSession({ agent: 'scripted', dir: '~' });
  const delays: number[] = [];
  await follow(user, id, turnEnded, {
    onLive: () => void user.client.sendPrompt({ id, text: stampedPrompt() }),
    onDelta: ({ text }) => delays.push(now() - parseFloat(text)),
  });
  await user.client.stopSession({ id });
  return delays;
}

function deltaRow(name: string, delays: number[], piped: number[]): Row {
  const baseline = `one pipe ${figure(median(piped), 'ms')}; Covey’s p95 ${figure(percentile(delays, 0.95), 'ms')}`;
  return { name, value: median(delays), unit: 'ms', target: 5, baseline };
}

export async function* deltas({ user, home }: Installation): AsyncIterable<Row> {
  const piped: number[] = [];
  await playBare(home, stampedPrompt(), (text) => piped.push(now() - parseFloat(text)));
  yield deltaRow('Delta to viewer', await deltaDelays(user), piped);

  const stack = await startStack({ serverEnv: { COVEY_RESYNC_MS: '5000' } });
  try {
    const other = await stack.addServer('api');
    yield deltaRow(
      'Delta to viewer, across two replicas',
      await deltaDelays(stack.admin.at(other.url)),
      piped,
    );
  } finally {
    await stack.stop();
  }
}

export async function* longTimeline(covey: Installation): AsyncIterable<Row> {
  const { user, home } = covey;
  const prompt = script(Array.from({ length: MESSAGES }, (_, n) => ({ say: `Message ${n}` })));
  const piped = await elapsed(() => playBare(home, prompt, () => {}));
  const { id } = await user.client.startSession({ agent: 'scripted', dir: '~' });
  const stored = await elapsed(async () => {
    await user.client.sendPrompt({ id, text: prompt });
    await follow(user, id, turnEnded);
  });
  await user.client.stopSession({ id });
  yield {
    name: 'Events of one session, stored and shown',
    value: (MESSAGES / stored) * 1000,
    unit: '/s',
    baseline: `the agent alone ${figure((MESSAGES / piped) * 1000, '/s')}`,
  };

  const [replay, cli] = await medians(
    5,
    () => elapsed(() => follow(user, id, turnEnded)),
    () => elapsed(() => covey.covey('session', 'events', id, '--json')),
  );
  yield { name: 'Replay of 10,000 events: stream', value: replay, unit: 'ms' };
  yield { name: 'Replay of 10,000 events: covey session events', value: cli, unit: 'ms' };
}
