'use client';

import { MessagesSquare, Plus } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import { useState, type ReactNode } from 'react';
import { useSessions } from '../api/queries';
import { PlacementFacts } from '../placement/placement-facts';
import { Button } from '../ui/button';
import { Facts, PageBody, PageHeader } from '../ui/layout';
import { Empty, Loaded, LoadMore } from '../ui/placeholders';
import { Ago } from '../ui/time';
import { NewSessionDialog } from './new-session-dialog';
import { SessionBadge } from './session-badge';
import styles from './sessions.module.css';

export function SessionsPage(): ReactNode {
  const t = useTranslations('sessions');
  const sessions = useSessions('exclude');
  const [starting, setStarting] = useState(false);
  return (
    <>
      <PageHeader title={t('title')}>
        <Button variant="primary" icon={Plus} onClick={() => setStarting(true)}>
          {t('new')}
        </Button>
      </PageHeader>
      <PageBody>
        <Loaded query={sessions}>
          {(items) =>
            items.length === 0 ? (
              <Empty icon={MessagesSquare} title={t('none')} text={t('noneText')} />
            ) : (
              <ul className={styles.list}>
                {items.map((session) => (
                  <li key={session.id}>
                    <Link href={`/session?id=${session.id}`} prefetch={false}>
                      <strong>{session.label ?? session.title ?? t('untitled')}</strong>
                      <SessionBadge session={session} />
                      <Facts>
                        <PlacementFacts of={session} />
                        <Ago at={session.updatedAt} />
                      </Facts>
                    </Link>
                  </li>
                ))}
              </ul>
            )
          }
        </Loaded>
        <LoadMore query={sessions} />
      </PageBody>
      {starting && <NewSessionDialog onClose={() => setStarting(false)} />}
    </>
  );
}
