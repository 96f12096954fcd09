import type { Host, HostInfo } from '@covey/contracts';
import { useMutation } from '@tanstack/react-query';
import { Check, Folder, Minus } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { api } from '../api/client';
import { refresh } from '../api/queries';
import { ScriptedBadge } from '../placement/placement-facts';
import { ConfirmButton } from '../ui/dialog';
import { Facts, Row } from '../ui/layout';
import { Badge, ErrorNote } from '../ui/status';
import { Ago } from '../ui/time';
import styles from './machines.module.css';

export function MachineCard({ host }: { host: Host }): ReactNode {
  const t = useTranslations('machines');
  const { info, lastSeenAt } = host;
  const revoke = useMutation({
    mutationFn: () => api.revokeHost({ id: host.id }),
    onSuccess: () => refresh(['hosts']),
  });
  return (
    <article className={styles.card} aria-label={host.name}>
      <header>
        <div>
          <Row>
            <h2>{host.name}</h2>
            <Badge tone={host.online ? 'success' : 'neutral'}>
              {t(host.online ? 'online' : 'offline')}
            </Badge>
          </Row>
          <Facts>
            {info && (
              <>
                <span>{t('system', { platform: info.platform, arch: info.arch })}</span>
                <span>{t('version', { version: info.version })}</span>
                <span>{t('maxJobs', { count: info.maxJobs })}</span>
              </>
            )}
            {!host.online && lastSeenAt && (
              <span>{t.rich('lastSeen', { ago: () => <Ago at={lastSeenAt} /> })}</span>
            )}
            {!info && <span>{t('neverConnected')}</span>}
          </Facts>
        </div>
        <ConfirmButton
          variant="danger"
          busy={revoke.isPending}
          question={t('revokeQuestion', { name: host.name })}
          consequence={t('revokeConsequence')}
          onConfirm={() => revoke.mutate()}
        >
          {t('revoke')}
        </ConfirmButton>
      </header>
      <ErrorNote error={revoke.error} />
      {info && <Offer info={info} />}
    </article>
  );
}

function Offer({ info }: { info: HostInfo }): ReactNode {
  const t = useTranslations('machines');
  const agents = info.agents.toSorted((a, b) => Number(b.installed) - Number(a.installed));
  return (
    <div className={styles.offer}>
      <section>
        <h3>{t('agents')}</h3>
        <ul className={styles.list}>
          {agents.map((agent) => (
            <li key={agent.name} data-tone={agent.installed ? 'success' : 'neutral'}>
              {agent.installed ? <Check /> : <Minus />}
              <div>
                <Row>
                  {agent.title}
                  {agent.scripted && <ScriptedBadge />}
                  <small>{t(agent.installed ? 'installed' : 'notInstalled')}</small>
                </Row>
                {!agent.installed && agent.install && <code>{agent.install}</code>}
              </div>
            </li>
          ))}
        </ul>
      </section>
      <section>
        <h3>{t('folders')}</h3>
        <ul className={styles.list}>
          {info.folders.map((folder) => (
            <li key={folder} data-tone="neutral">
              <Folder />
              {folder}
            </li>
          ))}
        </ul>
        <small>{t(info.folders.length > 0 ? 'foldersHint' : 'noFolders')}</small>
      </section>
    </div>
  );
}
