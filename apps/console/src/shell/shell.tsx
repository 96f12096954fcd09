'use client';

import type { Me } from '@covey/contracts';
import { useMutation } from '@tanstack/react-query';
import { Drama, Laptop, LogOut, MessagesSquare, SquareKanban, WifiOff } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import { usePathname } from 'next/navigation';
import { Suspense, type ReactNode } from 'react';
import { api } from '../api/client';
import { StreamContext, useConnection } from '../api/connection';
import { useMe } from '../api/queries';
import { forgetDrafts } from '../prompt/drafts';
import { Button } from '../ui/button';
import { Loaded } from '../ui/placeholders';
import { ErrorNote } from '../ui/status';
import { Brand } from './brand';
import styles from './shell.module.css';

const SECTIONS = [
  { name: 'jobs', icon: SquareKanban, paths: ['/jobs', '/job'] },
  { name: 'sessions', icon: MessagesSquare, paths: ['/sessions', '/session'] },
  { name: 'machines', icon: Laptop, paths: ['/machines'] },
] as const;

export function Shell({ children }: { children: ReactNode }): ReactNode {
  return <Loaded query={useMe()}>{(me) => <Frame me={me}>{children}</Frame>}</Loaded>;
}

function Frame({ me, children }: { me: Me; children: ReactNode }): ReactNode {
  const t = useTranslations('shell');
  const pathname = usePathname();
  const { stream, lost } = useConnection();
  const signOut = useMutation({
    mutationFn: () => api.signOut(),
    onSuccess() {
      forgetDrafts();
      location.replace('/sign-in');
    },
  });

  return (
    <div className={styles.frame}>
      <a className={styles.skip} href="#main">
        {t('skip')}
      </a>
      <nav className={styles.rail}>
        <Brand />
        {SECTIONS.map(({ name, icon: Icon, paths }) => (
          <Link
            key={name}
            href={paths[0]}
            aria-current={paths.some((path) => path === pathname) ? 'page' : undefined}
          >
            <Icon />
            {t(name)}
          </Link>
        ))}
        <div className={styles.account}>
          <span>{me.user.name}</span>
          <Button
            variant="quiet"
            icon={LogOut}
            label={t('signOut')}
            busy={signOut.isPending}
            onClick={() => signOut.mutate()}
          />
        </div>
      </nav>
      <main id="main" tabIndex={-1} className={styles.main}>
        {me.demo && (
          <p className={styles.banner} data-tone="info">
            <Drama />
            {t('demo')}
          </p>
        )}
        {lost && (
          <p className={styles.banner} data-tone="warning" role="status">
            <WifiOff />
            {t('connectionLost')}
          </p>
        )}
        <ErrorNote error={signOut.error} />
        <StreamContext value={stream}>
          <Suspense>{children}</Suspense>
        </StreamContext>
      </main>
    </div>
  );
}
