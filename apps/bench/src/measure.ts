/** Wall-clock milliseconds with fractions, comparable between processes. */
export const now = (): number => performance.timeOrigin + performance.now();

export function percentile(samples: number[], fraction: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * fraction))] ?? NaN;
}

export const median = (samples: number[]): number => percentile(samples, 0.5);

export async function elapsed(work: () => unknown): Promise<number> {
  const start = now();
  await work();
  return now() - start;
}

/** The median of each measurement. They take turns, so that noise falls on all alike. */
export async function medians<const Takes extends (() => Promise<number>)[]>(
  rounds: number,
  ...takes: Takes
): Promise<{ [Index in keyof Takes]: number }> {
  const samples = takes.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, take] of takes.entries()) samples[index]?.push(await take());
  }
  return samples.map(median) as { [Index in keyof Takes]: number };
}
