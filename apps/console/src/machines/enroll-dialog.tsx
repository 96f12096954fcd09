import { useQuery } from '@tanstack/react-query';
import { useTranslations } from 'next-intl';
import { useId, type ReactNode } from 'react';
import { api, ORIGIN } from '../api/client';
import { Button } from '../ui/button';
import { Copyable } from '../ui/copy';
import { Dialog, DialogActions } from '../ui/dialog';
import { Stack } from '../ui/layout';
import { Loaded } from '../ui/placeholders';
import { Callout } from '../ui/status';

const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]'];

export function EnrollDialog({ onClose }: { onClose(): void }): ReactNode {
  const t = useTranslations('machines');
  const enrollment = useQuery({
    queryKey: ['enrollment', useId()],
    queryFn: () => api.createEnrollment(),
    // One token for each opening of the dialog, whatever else is fetched again.
    staleTime: 'static',
    gcTime: 0,
  });
  return (
    <Dialog title={t('enroll')} onClose={onClose}>
      <Loaded query={enrollment}>
        {({ token, expiresAt }) => (
          <Stack>
            <p>{t('enrollHow')}</p>
            <Copyable wrap text={`covey enroll ${ORIGIN} --token ${token}`} />
            <small>{t('enrollExpiry', { at: new Date(expiresAt) })}</small>
            {LOOPBACK.includes(location.hostname) && (
              <Callout tone="neutral">{t('enrollLoopback')}</Callout>
            )}
          </Stack>
        )}
      </Loaded>
      <form method="dialog">
        <DialogActions>
          <Button type="submit">{t('done')}</Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
