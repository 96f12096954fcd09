import { CircleAlert, CircleCheck, Info, LoaderCircle, TriangleAlert } from 'lucide-react';
import type { LucideIcon } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { hasCode } from '../api/client';
import { withCode } from './rich-text';
import styles from './status.module.css';

export type Tone = 'neutral' | 'info' | 'success' | 'warning' | 'danger';

const ICONS: Record<Tone, LucideIcon> = {
  neutral: Info,
  info: Info,
  success: CircleCheck,
  warning: TriangleAlert,
  danger: CircleAlert,
};

export function Spinner(): ReactNode {
  return <LoaderCircle className={styles.spinner} />;
}

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return (
    <span className={styles.badge} data-tone={tone}>
      {children}
    </span>
  );
}

interface CalloutProps {
  tone: Tone;
  icon?: LucideIcon;
  role?: 'alert' | 'status';
  children: ReactNode;
}

export function Callout({ tone, icon, role, children }: CalloutProps): ReactNode {
  const Icon = icon ?? ICONS[tone];
  return (
    <div className={styles.callout} data-tone={tone} role={role}>
      <Icon />
      <div>{typeof children === 'string' ? withCode(children) : children}</div>
    </div>
  );
}

/** Shows nothing without an error. */
export function ErrorNote({ error }: { error: Error | null | undefined }): ReactNode {
  const t = useTranslations('ui');
  if (!error) return null;
  return (
    <Callout tone="danger" role="alert">
      {hasCode(error, 'unavailable') ? t('unreachable', { detail: error.message }) : error.message}
    </Callout>
  );
}
