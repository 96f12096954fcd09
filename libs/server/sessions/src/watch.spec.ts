import * as fc from 'fast-check';
import { Watch } from './watch';

it('gives each event once and in order, however the relay loses, repeats or reorders', async () => {
  const batch = fc.record({
    size: fc.integer({ min: 1, max: 4 }),
    copies: fc.nat(2),
    slow: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(
      fc.scheduler(),
      fc.array(batch, { maxLength: 12 }),
      async (scheduler, batches) => {
        const stored = [];
        const received = [];
        let congested = false;
        const watch = new Watch('s', 'h', 0, {
          read: (after) => {
            const items = stored.slice(after, after + 3);
            return scheduler.schedule(
              Promise.resolve({ items, next: after + 3 < stored.length ? 'more' : undefined }),
            );
          },
          send: async ({ items = [] }) => void received.push(...items),
          isCongested: () => congested,
          fail: (error) => received.push(error),
        });

        void watch.catchUp();
        for (const { size, copies, slow } of batches) {
          const items = Array.from({ length: size }, (_, n) => ({ seq: stored.length + n + 1 }));
          stored.push(...items);
          congested = slow;
          for (let copy = 0; copy < copies; copy++) {
            void scheduler
              .schedule(Promise.resolve())
              .then(() => watch.hear({ type: 'events', items }));
          }
          if (scheduler.count() > 0) await scheduler.waitNext(1);
        }
        void watch.catchUp();
        await scheduler.waitIdle();
        expect(received).toEqual(stored);
      },
    ),
    { seed: 20270102, numRuns: 200 },
  );
});

it('drops a delta that another host sends for the session', () => {
  const sent = [];
  const port = { send: async ({ delta }) => void sent.push(delta), isCongested: () => false };
  const watch = new Watch('s', 'mine', 0, port);
  watch.hear({ type: 'delta', hostId: 'theirs', delta: 'forged' });
  watch.hear({ type: 'delta', hostId: 'mine', delta: 'real' });
  expect(sent).toEqual(['real']);
});
