import { setTimeout as sleep } from 'node:timers/promises';

const DEADLINE_MS = 40_000;

/** The first truthy value of `condition`. */
export async function until<Value>(
  condition: () => Value | undefined | false,
  describe: () => string = () => condition.toString(),
): Promise<Value> {
  const deadline = Date.now() + DEADLINE_MS;
  for (;;) {
    const value = condition();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${describe()}`);
    await sleep(15);
  }
}
