import { jest } from '@jest/globals';
import { QueryClient, QueryObserver } from '@tanstack/react-query';
import { createRefresher } from './refresher';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

it('fetches once more when changes come while a fetch is under way', async () => {
  const client = new QueryClient();
  let stored = 'old';
  const queryFn = jest.fn(() => {
    const read = stored;
    return new Promise((resolve) => setTimeout(resolve, 1000, read));
  });
  const stop = new QueryObserver(client, { queryKey: ['jobs', 'done'], queryFn }).subscribe(
    () => {},
  );
  const refresh = createRefresher(client);

  stored = 'new';
  for (let n = 0; n < 50; n++) refresh(['jobs']);
  await jest.advanceTimersByTimeAsync(5000);

  expect(client.getQueryData(['jobs', 'done'])).toBe('new');
  expect(queryFn).toHaveBeenCalledTimes(2);
  stop();
});
