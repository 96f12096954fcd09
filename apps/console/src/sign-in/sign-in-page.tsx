'use client';

import { useMutation } from '@tanstack/react-query';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import { useEffect, useState, type ReactNode } from 'react';
import { api, hasCode } from '../api/client';
import { useMe } from '../api/queries';
import { Brand } from '../shell/brand';
import { Button } from '../ui/button';
import { Copyable } from '../ui/copy';
import { Field, Form } from '../ui/form';
import { PageTitle } from '../ui/layout';
import { Callout, ErrorNote } from '../ui/status';
import styles from './sign-in.module.css';

/** People open the link in their terminal a second time. */
function StillSignedIn(): ReactNode {
  const t = useTranslations('signIn');
  const name = useMe().data?.user.name;
  return (
    name && (
      <p>
        <Link href="/jobs">{t('stillSignedIn', { name })}</Link>
      </p>
    )
  );
}

export function SignInPage(): ReactNode {
  const t = useTranslations('signIn');
  const [link, setLink] = useState('');
  const { mutate, error, isPending, isSuccess } = useMutation({
    mutationFn: (token: string) => api.signIn({ token }),
    onSuccess: () => location.replace('/jobs'),
    // The token is still good, and no longer in the address: keep it for another try.
    onError: (failure, token) => hasCode(failure, 'unavailable') && setLink(token),
  });

  useEffect(() => {
    function consumeFragment(): void {
      const token = location.hash.slice(1);
      if (!token) return;
      history.replaceState(history.state, '', location.pathname);
      mutate(token);
    }
    consumeFragment();
    window.addEventListener('hashchange', consumeFragment);
    return () => window.removeEventListener('hashchange', consumeFragment);
  }, [mutate]);

  return (
    <main className={styles.page}>
      <PageTitle title={t('title')} />
      <Brand />
      <div className={styles.card}>
        <Form onSubmit={() => mutate(link.slice(link.indexOf('#') + 1).trim())}>
          <h1>{t('title')}</h1>
          {hasCode(error, 'link_expired') ? (
            <Callout tone="warning" role="alert">
              {t('expired')}
              <StillSignedIn />
            </Callout>
          ) : (
            <ErrorNote error={error} />
          )}
          <p>{t('how')}</p>
          <Copyable text="covey link" />
          <Field label={t('paste')}>
            <input
              required
              autoComplete="off"
              spellCheck={false}
              value={link}
              onChange={(event) => setLink(event.target.value)}
            />
          </Field>
          <Button type="submit" variant="primary" busy={isPending || isSuccess}>
            {t('submit')}
          </Button>
        </Form>
      </div>
    </main>
  );
}
