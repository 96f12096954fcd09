import { hasEnded, type Changes, type Job } from '@covey/contracts';
import { useQuery } from '@tanstack/react-query';
import { FileDiff } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { api } from '../api/client';
import { Diff } from '../content/diff';
import { diffFiles, type DiffFile } from '../content/diff-model';
import { DiffStat } from '../content/diff-stat';
import { Disclosure, Gist } from '../ui/disclosure';
import { Stack } from '../ui/layout';
import { Empty, Loaded } from '../ui/placeholders';
import { Callout } from '../ui/status';
import styles from './job.module.css';

/** Later and longer files start closed, so that a large change opens quickly. */
const OPEN_FILES = 20;
const OPEN_LINES = 400;

export function JobChanges({ job }: { job: Job }): ReactNode {
  const t = useTranslations('changes');
  if (job.changes?.fileCount) return <Files job={job} changes={job.changes} />;
  const waitingOrNone = hasEnded(job.status) ? 'none' : 'notYet';
  const reason = job.workspace?.kind === 'in_place' ? 'inPlace' : waitingOrNone;
  return <Empty icon={FileDiff} title={t('empty')} text={t(reason)} />;
}

function Files({ job, changes }: { job: Job; changes: Changes }): ReactNode {
  const t = useTranslations('changes');
  const format = useFormatter();
  const files = useQuery({
    queryKey: ['diff', job.id, changes.commit, changes.diff.blobId ?? changes.diff.text],
    queryFn: async () => diffFiles(await (await api.getJobDiff({ id: job.id })).text()),
    staleTime: 'static',
  });
  return (
    <Stack>
      <small>{t('files', { count: changes.fileCount })}</small>
      {!hasEnded(job.status) && <Callout tone="neutral">{t('earlier')}</Callout>}
      {changes.entangled.length > 0 && (
        <Callout tone="warning">
          {t('entangled', { files: format.list(changes.entangled) })}
        </Callout>
      )}
      {changes.diff.cut && <Callout tone="warning">{t('cut')}</Callout>}
      <Loaded query={files}>
        {(items) => items.map((file, index) => <File key={index} file={file} index={index} />)}
      </Loaded>
    </Stack>
  );
}

function File({ file, index }: { file: DiffFile; index: number }): ReactNode {
  const t = useTranslations('changes');
  const { path, from, status } = file;
  return (
    <Disclosure
      open={index < OPEN_FILES && file.added + file.removed <= OPEN_LINES}
      summary={
        <>
          <Gist>
            <code title={path}>{from ? t('rename', { from, to: path }) : path}</code>
          </Gist>
          {status !== 'modified' && <small>{t(`status.${status}`)}</small>}
          <DiffStat added={file.added} removed={file.removed} />
        </>
      }
    >
      {file.hunks ? (
        <Diff path={path} hunks={file.hunks} />
      ) : (
        <small className={styles.binary}>{t(file.binary ? 'binary' : 'noLines')}</small>
      )}
    </Disclosure>
  );
}
