import { hasEnded, type Delta, type TimelineEvent } from '@covey/contracts';
import type { TestUser } from '@covey/testing';

export const jobEnded = (event: TimelineEvent): boolean =>
  event.type === 'job.status' && hasEnded(event.status);
export const turnEnded = (event: TimelineEvent): boolean => event.type === 'turn.ended';

/** Watches a session until an event matches. Polling would take the processor from what is timed. */
export async function follow(
  user: TestUser,
  sessionId: string,
  isLast: (event: TimelineEvent) => boolean,
  watcher: { onLive?: () => void; onDelta?: (delta: Delta) => void } = {},
): Promise<TimelineEvent[]> {
  const stream = user.stream();
  const events: TimelineEvent[] = [];
  await new Promise<void>((resolve, onError) => {
    const onEvents = (batch: TimelineEvent[]): void => {
      events.push(...batch);
      if (batch.some(isLast)) resolve();
    };
    stream.watch(sessionId, 0, { ...watcher, onEvents, onError });
  }).finally(() => stream.close());
  return events;
}
