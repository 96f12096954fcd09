import { useFormatter, useNow, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';

export function Ago({ at }: { at: string }): ReactNode {
  const format = useFormatter();
  const t = useTranslations('ui');
  const date = new Date(at);
  const now = useNow({ updateInterval: 30_000 });
  return (
    <time dateTime={at} title={format.dateTime(date, 'full')}>
      {now.getTime() - date.getTime() < 60_000 ? t('justNow') : format.relativeTime(date, now)}
    </time>
  );
}

export function Duration({ ms }: { ms: number }): ReactNode {
  const format = useFormatter();
  const [value, unit] = ms < 120_000 ? [ms / 1000, 'second'] : [ms / 60_000, 'minute'];
  return format.number(value, { style: 'unit', unit, maximumFractionDigits: 1 });
}
