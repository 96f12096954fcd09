'use client';

import { CircleAlert, Compass } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { Button } from '../ui/button';
import { PageTitle } from '../ui/layout';
import { Empty } from '../ui/placeholders';

export function NotFound(): ReactNode {
  const t = useTranslations('shell');
  return (
    <Empty icon={Compass} title={t('notFound')}>
      <PageTitle title={t('notFound')} />
      <Link href="/jobs">{t('toBoard')}</Link>
    </Empty>
  );
}

export function Crash({ error }: { error: Error }): ReactNode {
  const t = useTranslations('shell');
  return (
    <Empty icon={CircleAlert} title={t('crashed')} text={error.message}>
      <Button onClick={() => location.reload()}>{t('reload')}</Button>
    </Empty>
  );
}
