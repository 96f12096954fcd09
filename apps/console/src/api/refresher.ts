import type { QueryClient } from '@tanstack/react-query';

const GATHER_MS = 100;

/**
 * Fetches queries again, once for a burst of changes. A fetch under way may have read the old
 * state, and cancelling it would starve a slow network, so it is left to finish and then repeated.
 */
export function createRefresher(client: QueryClient): (...keys: string[][]) => void {
  const waiting = new Set<string>();

  function refresh(queryKey: string[]): void {
    const name = queryKey.join('/');
    if (waiting.has(name)) return;
    waiting.add(name);
    setTimeout(() => {
      waiting.delete(name);
      if (client.isFetching({ queryKey })) refresh(queryKey);
      else void client.invalidateQueries({ queryKey });
    }, GATHER_MS);
  }

  return (...keys) => keys.forEach(refresh);
}
