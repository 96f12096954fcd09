import type { Placement, Usage } from '@covey/contracts';
import { Bot, Drama, Folder, Laptop } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useHost } from '../api/queries';
import { Badge } from '../ui/status';

export function folderName(dir: string): string {
  return dir.split('/').findLast(Boolean) ?? dir;
}

export function ScriptedBadge(): ReactNode {
  const t = useTranslations('placement');
  return (
    <Badge tone="neutral">
      <Drama />
      <span title={t('scriptedHint')}>{t('scripted')}</span>
    </Badge>
  );
}

interface Props {
  of: Placement;
  profile?: string | null;
  brief?: boolean;
}

/** Which agent works where, and at what cost. Goes inside `Facts`. */
export function PlacementFacts({ of, profile, brief }: Props): ReactNode {
  const t = useTranslations('placement');
  const host = useHost(of.hostId);
  const title = host?.info?.agents.find(({ name }) => name === of.agent)?.title ?? of.agent;
  return (
    <>
      <span title={of.scripted ? t('scriptedHint') : undefined}>
        {of.scripted ? <Drama /> : <Bot />}
        {of.scripted && of.agent === 'scripted' ? t('scriptedAgent') : title}
      </span>
      {of.scripted && of.agent !== 'scripted' && <ScriptedBadge />}
      {profile && <span>{t('profile', { name: profile })}</span>}
      <span title={of.dir}>
        <Folder />
        {folderName(of.dir)}
      </span>
      {host && !brief && (
        <span>
          <Laptop />
          {host.name}
        </span>
      )}
      <Cost usage={of.usage} />
    </>
  );
}

function Cost({ usage: { costUsd, estimated } }: { usage: Usage }): ReactNode {
  const t = useTranslations('placement');
  const format = useFormatter();
  if (!costUsd) return null;
  const cost = format.number(costUsd, {
    style: 'currency',
    currency: 'USD',
    maximumFractionDigits: costUsd < 0.01 ? 4 : 2,
  });
  return estimated ? (
    <span title={t('estimateHint')}>{t('estimate', { cost })}</span>
  ) : (
    <span>{cost}</span>
  );
}
