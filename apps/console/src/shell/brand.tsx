import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import styles from './shell.module.css';

export function Brand(): ReactNode {
  const t = useTranslations('shell');
  return (
    <div className={styles.brand}>
      <img src="/icon.svg" alt="" width={26} height={26} />
      <span>{t('product')}</span>
    </div>
  );
}
