import { ArrowLeft } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import styles from './layout.module.css';

type Children = { children: ReactNode };

interface HeaderProps {
  title: string;
  back?: { href: string; label: string };
  facts?: ReactNode;
  children?: ReactNode;
}

export function PageTitle({ title }: { title: string }): ReactNode {
  const t = useTranslations('shell');
  return <title>{t('pageTitle', { title })}</title>;
}

export function PageHeader({ title, back, facts, children }: HeaderProps): ReactNode {
  return (
    <header className={styles.header}>
      <PageTitle title={title} />
      <div className={styles.heading}>
        {back && (
          <Link href={back.href} aria-label={back.label} title={back.label}>
            <ArrowLeft />
          </Link>
        )}
        <h1 title={title}>{title}</h1>
      </div>
      <div className={styles.actions}>{children}</div>
      {facts && <Facts>{facts}</Facts>}
    </header>
  );
}

export function PageBody({ children }: Children): ReactNode {
  return <div className={styles.body}>{children}</div>;
}

export function Stack({ children }: Children): ReactNode {
  return <div className={styles.stack}>{children}</div>;
}

export function Row({ children }: Children): ReactNode {
  return <div className={styles.row}>{children}</div>;
}

/** A line of small facts about something. */
export function Facts({ children }: Children): ReactNode {
  return <div className={styles.facts}>{children}</div>;
}
