import { hasEnded, type Job } from '@covey/contracts';
import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { GitMerge, RotateCw } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { api, hasCode } from '../api/client';
import { queryClient } from '../api/query-client';
import { Button } from '../ui/button';
import { ConfirmButton } from '../ui/dialog';
import { Callout, ErrorNote } from '../ui/status';

type ActionName = 'acceptJob' | 'rejectJob' | 'cancelJob' | 'retryJob';
type Action = UseMutationResult<Job, Error, ActionName>;

export function useJobAction(id: string): Action {
  return useMutation({
    mutationFn: (name: ActionName) => api[name]({ id }),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ['job', id] }),
  });
}

export function JobActions({ job, action }: { job: Job; action: Action }): ReactNode {
  const t = useTranslations('job');
  const state = (name: ActionName): { busy: boolean; disabled: boolean } => ({
    busy: action.isPending && action.variables === name,
    disabled: action.isPending,
  });
  if (job.review !== 'pending') return null;
  if (!hasEnded(job.status)) {
    return (
      <Button {...state('cancelJob')} onClick={() => action.mutate('cancelJob')}>
        {t('cancel')}
      </Button>
    );
  }
  return (
    <>
      <ConfirmButton
        {...state('rejectJob')}
        question={t('rejectQuestion')}
        consequence={t(job.workspace?.kind === 'in_place' ? 'rejectInPlace' : 'rejectConsequence')}
        onConfirm={() => action.mutate('rejectJob')}
      >
        {t('reject')}
      </ConfirmButton>
      {job.status !== 'succeeded' && Boolean(job.diffstat?.fileCount) && (
        <ConfirmButton
          {...state('acceptJob')}
          question={t('acceptQuestion')}
          consequence={t('acceptConsequence')}
          onConfirm={() => action.mutate('acceptJob')}
        >
          {t('acceptAnyway')}
        </ConfirmButton>
      )}
      {job.status === 'succeeded' ? (
        <Button
          {...state('acceptJob')}
          variant="primary"
          icon={GitMerge}
          onClick={() => action.mutate('acceptJob')}
        >
          {t('accept')}
        </Button>
      ) : (
        <Button
          {...state('retryJob')}
          variant="primary"
          icon={RotateCw}
          onClick={() => action.mutate('retryJob')}
        >
          {t('retry')}
        </Button>
      )}
    </>
  );
}

export function JobActionError({ action: { error } }: { action: Action }): ReactNode {
  const t = useTranslations('job');
  if (!hasCode(error, 'merge_conflict')) return <ErrorNote error={error} />;
  return (
    <Callout tone="warning" role="alert">
      <strong>{t('conflict')}</strong>
      <p>{error?.message}</p>
    </Callout>
  );
}
