import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import styles from './diff.module.css';

export function DiffStat({ added, removed }: { added: number; removed: number }): ReactNode {
  const t = useTranslations('content');
  return (
    <span className={styles.stat} title={t('diffStat', { added, removed })}>
      <span data-tone="success">+{added}</span> <span data-tone="danger">−{removed}</span>
    </span>
  );
}
