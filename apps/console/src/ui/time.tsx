import { useFormatter, useNow } from 'next-intl';
import type { ReactNode } from 'react';

export function Ago({ at }: { at: string }): ReactNode {
  const format = useFormatter();
  const date = new Date(at);
  const now = useNow({ updateInterval: 30_000 });
  return (
    <time dateTime={at} title={format.dateTime(date, 'full')}>
      {/* `now` lags by up to its interval, and the past must not read as the future. */}
      {now.getTime() - date.getTime() < 60_000
        ? format.relativeTime(date, date)
        : format.relativeTime(date, now)}
    </time>
  );
}

export function Duration({ ms }: { ms: number }): ReactNode {
  const format = useFormatter();
  const [value, unit] = ms < 120_000 ? [ms / 1000, 'second'] : [ms / 60_000, 'minute'];
  return format.number(value, { style: 'unit', unit, maximumFractionDigits: 1 });
}
