import { routeUrl } from '@covey/client';
import type { CommandResult, FileDiff, Output } from '@covey/contracts';
import { useQuery } from '@tanstack/react-query';
import { useTranslations } from 'next-intl';
import { createContext, use, type ReactNode } from 'react';
import stripAnsi from 'strip-ansi';
import { api, ORIGIN } from '../api/client';
import { Button } from '../ui/button';
import { ErrorNote } from '../ui/status';
import { Diff } from './diff';
import { DiffStat } from './diff-stat';
import styles from './output.module.css';

/** More than this is offered as a download, since laying it out would stall the page. */
const MAX_SHOWN_BYTES = 2_000_000;

/** The session whose blobs are shown. */
export const SessionIdContext = createContext('');

export function blobUrl(sessionId: string, blobId: string): string {
  return routeUrl(ORIGIN, 'getBlob', { id: sessionId, blobId });
}

/** Shows an output's preview, and the whole of it on request. */
function Expandable(props: { output: Output; children(text: string): ReactNode }): ReactNode {
  const { text, blobId = '', bytes, cut } = props.output;
  const t = useTranslations('content');
  const id = use(SessionIdContext);
  const whole = useQuery({
    queryKey: ['blob', id, blobId],
    queryFn: async () => (await api.getBlob({ id, blobId })).text(),
    enabled: false,
  });
  const kilobytes = Math.ceil(bytes / 1000);
  return (
    <div>
      {props.children(whole.data ?? text)}
      {blobId && whole.data === undefined && (
        <div className={styles.more}>
          {bytes > MAX_SHOWN_BYTES ? (
            <a href={blobUrl(id, blobId)} download={`${blobId}.txt`}>
              {t(cut ? 'downloadCut' : 'download', { megabytes: Math.round(kilobytes / 1000) })}
            </a>
          ) : (
            <Button variant="quiet" busy={whole.isFetching} onClick={() => whole.refetch()}>
              {t('showAll', { kilobytes })}
            </Button>
          )}
          <ErrorNote error={whole.error} />
        </div>
      )}
    </div>
  );
}

export function OutputText({ output, label }: { output: Output; label?: string }): ReactNode {
  return (
    <Expandable output={output}>
      {(text) => (
        <>
          {label && <small className={styles.label}>{label}</small>}
          <pre className={styles.text} tabIndex={0}>
            {stripAnsi(text)}
          </pre>
        </>
      )}
    </Expandable>
  );
}

export function CommandOutput({ result }: { result: CommandResult }): ReactNode {
  const t = useTranslations('content');
  if (result.output.bytes === 0) return <small className={styles.none}>{t('noOutput')}</small>;
  return (
    <div className={styles.tail}>
      <OutputText output={result.output} />
    </div>
  );
}

export function FileChange({ diff, path }: { diff: FileDiff; path?: string }): ReactNode {
  return (
    <div>
      {path && (
        <div className={styles.file}>
          <code>{path}</code>
          <DiffStat added={diff.added} removed={diff.removed} />
        </div>
      )}
      <Expandable output={diff.patch}>
        {(text) => <Diff path={diff.path} hunks={text} />}
      </Expandable>
    </div>
  );
}
