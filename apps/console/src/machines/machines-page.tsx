'use client';

import { Laptop, Plus } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { useHosts } from '../api/queries';
import { Button } from '../ui/button';
import { PageBody, PageHeader } from '../ui/layout';
import { Empty, Loaded } from '../ui/placeholders';
import { EnrollDialog } from './enroll-dialog';
import { MachineCard } from './machine-card';

export function MachinesPage(): ReactNode {
  const t = useTranslations('machines');
  const [enrolling, setEnrolling] = useState(false);
  return (
    <>
      <PageHeader title={t('title')}>
        <Button variant="primary" icon={Plus} onClick={() => setEnrolling(true)}>
          {t('enroll')}
        </Button>
      </PageHeader>
      <PageBody>
        <Loaded query={useHosts()}>
          {(hosts) =>
            hosts.length === 0 ? (
              <Empty icon={Laptop} title={t('none')} text={t('noneText')} />
            ) : (
              hosts.map((host) => <MachineCard key={host.id} host={host} />)
            )
          }
        </Loaded>
      </PageBody>
      {enrolling && <EnrollDialog onClose={() => setEnrolling(false)} />}
    </>
  );
}
