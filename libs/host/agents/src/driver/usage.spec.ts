import { UsageMeter } from './usage';

it('turns a session’s token totals into those of each turn', () => {
  const events = [];
  const quirks = { cumulativeTokens: true, inputIncludesCache: true };
  const meter = new UsageMeter({ emit: (event) => events.push(event) }, quirks, () => 'm');
  meter.onTurnEnd({ usage: { inputTokens: 100, outputTokens: 5, cachedReadTokens: 40 } });
  meter.onTurnEnd({ usage: { inputTokens: 250, outputTokens: 12, cachedReadTokens: 140 } });
  expect(events.map(({ tokens }) => tokens)).toEqual([
    { input: 60, output: 5, cacheRead: 40, cacheWrite: 0 },
    { input: 50, output: 7, cacheRead: 100, cacheWrite: 0 },
  ]);
});

it('keeps the latest reset time of the meters that were exceeded', () => {
  const meter = new UsageMeter({}, {}, () => 'm');
  const on = (year, status) => ({ status, resetsAt: `${year}-01-01T00:00:00Z` });
  meter.onQuota({
    pools: [{ meters: [on(2998, 'exceeded'), on(2997, 'exceeded'), on(2999, 'ok')] }],
  });
  meter.onQuota({ pools: [{ meters: [] }] });
  expect(meter.resetsAt).toBe('2998-01-01T00:00:00.000Z');
});
