import { useTranslations } from 'next-intl';
import { memo, useMemo, useState, type ReactNode } from 'react';
import { Button } from '../ui/button';
import { useHighlighter } from './code';
import { diffRows } from './diff-model';
import styles from './diff.module.css';

const ROWS_AT_ONCE = 400;
const SIGNS = { added: '+', removed: '−', context: '', hunk: '', note: '' };

export const Diff = memo(function Diff(props: { path: string; hunks: string }): ReactNode {
  const t = useTranslations('content');
  const highlight = useHighlighter();
  const rows = useMemo(() => diffRows(props.hunks), [props.hunks]);
  const [limit, setLimit] = useState(ROWS_AT_ONCE);
  const language = props.path.slice(props.path.lastIndexOf('.') + 1);
  return (
    <div className={styles.diff}>
      <table>
        <tbody>
          {rows.slice(0, limit).map(({ kind, text, before, after }, index) => (
            <tr key={index} data-kind={kind}>
              <td className={styles.number}>{before}</td>
              <td className={styles.number}>{after}</td>
              <td className={styles.sign}>{SIGNS[kind]}</td>
              <td>{kind === 'hunk' || kind === 'note' ? text : highlight(text, language)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > limit && (
        <Button variant="quiet" onClick={() => setLimit(limit * 4)}>
          {t('moreLines', { count: rows.length - limit })}
        </Button>
      )}
    </div>
  );
});
