import type { Usage } from '@covey/contracts';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';

/** Goes inside `Facts`. */
export function TokenFacts({ usage: { tokens, context } }: { usage: Usage }): ReactNode {
  const t = useTranslations('chat');
  const count = tokens.input + tokens.output + tokens.cacheRead + tokens.cacheWrite;
  return (
    <>
      {count > 0 && <span title={t('tokenDetail', tokens)}>{t('tokens', { count })}</span>}
      {context && context.size > 0 && (
        <span>{t('context', { share: context.used / context.size })}</span>
      )}
    </>
  );
}
