import type { ToolKind } from '@covey/contracts';
import {
  ArrowRightLeft,
  Brain,
  Check,
  CircleSlash,
  FilePen,
  FileText,
  Globe,
  ListChecks,
  Search,
  SquareTerminal,
  Trash,
  Wrench,
  X,
  type LucideIcon,
} from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { DiffStat } from '../content/diff-stat';
import { CommandOutput, FileChange, OutputText } from '../content/output';
import { Disclosure, Gist } from '../ui/disclosure';
import { Spinner } from '../ui/status';
import { Duration } from '../ui/time';
import styles from './items.module.css';
import { useShortPaths } from './short-path';
import type { CommandItem, ToolItem } from './timeline-items';

const TOOL_ICONS: Record<ToolKind, LucideIcon> = {
  read: FileText,
  edit: FilePen,
  delete: Trash,
  move: ArrowRightLeft,
  search: Search,
  execute: SquareTerminal,
  think: Brain,
  fetch: Globe,
  other: Wrench,
};

/** The length of a command that even a narrow summary shows whole. */
const FITS_SUMMARY = 12;
/** An edit of up to this many lines is shown without being opened. */
const SMALL_EDIT = 40;

const OUTCOMES = {
  running: [Spinner, 'info'],
  completed: [Check, 'success'],
  failed: [X, 'danger'],
  cancelled: [CircleSlash, 'neutral'],
} as const;

function Outcome({ status }: { status: ToolItem['status'] }): ReactNode {
  const t = useTranslations('chat.callStatus');
  const [Icon, tone] = OUTCOMES[status];
  return (
    <span
      className={styles.outcome}
      data-tone={tone}
      role="img"
      aria-label={t(status)}
      title={t(status)}
    >
      <Icon />
    </span>
  );
}

export function ToolView({ tool, awaited }: { tool: ToolItem; awaited: boolean }): ReactNode {
  const t = useTranslations('chat');
  const shorten = useShortPaths();
  const { diffs, command, input, output, paths } = tool;
  const Icon = TOOL_ICONS[tool.kind];
  const total = (side: 'added' | 'removed'): number =>
    diffs.reduce((sum, diff) => sum + diff[side], 0);
  const title = shorten(tool.title);
  const isSmallEdit = diffs.length > 0 && total('added') + total('removed') <= SMALL_EDIT;
  // Its approval shows a command or a diff. Of any other call, the input must be read here.
  if (awaited && (command || diffs.length > 0)) return null;
  return (
    <Disclosure
      open={awaited || (isSmallEdit && tool.status === 'completed')}
      summary={
        <>
          <Icon />
          <Gist>{title}</Gist>
          {diffs.length > 0 && <DiffStat added={total('added')} removed={total('removed')} />}
          <Outcome status={tool.status} />
        </>
      }
    >
      {command && <pre className={styles.detail}>{command}</pre>}
      {!command && diffs.length === 0 && (
        <pre className={styles.detail}>{paths.map(shorten).join('\n') || title}</pre>
      )}
      {!command && diffs.length === 0 && input && <OutputText label={t('input')} output={input} />}
      {diffs.map((diff, index) => {
        const path = shorten(diff.path);
        const named = diffs.length === 1 && title.endsWith(path);
        return <FileChange key={index} diff={diff} path={named ? undefined : path} />;
      })}
      {output && output.bytes > 0 && <OutputText output={output} />}
      {tool.allowedBy && (
        <small className={styles.detail}>{t('allowedBy', { by: tool.allowedBy })}</small>
      )}
    </Disclosure>
  );
}

export function CommandView({ item, closed }: { item: CommandItem; closed?: boolean }): ReactNode {
  const t = useTranslations('chat');
  const { result } = item;
  const ending = result?.exitCode === 0 ? 'completed' : 'failed';
  const status = item.status === 'finished' ? ending : item.status;
  return (
    <Disclosure
      open={status === 'failed' && !closed}
      summary={
        <>
          {item.purpose === 'check' ? <ListChecks /> : <Wrench />}
          <Gist>
            {t(`purposes.${item.purpose}`)} <code>{item.command}</code>
          </Gist>
          {result && (
            <small>
              <Duration ms={result.durationMs} />
            </small>
          )}
          <Outcome status={status} />
        </>
      }
    >
      {(!result || item.command.length > FITS_SUMMARY) && (
        <pre className={styles.detail}>{item.command}</pre>
      )}
      {result && <CommandOutput result={result} />}
      {result && status === 'failed' && (
        <small className={styles.detail}>
          {result.exitCode === null ? t('killed') : t('exitCode', { code: result.exitCode })}
        </small>
      )}
    </Disclosure>
  );
}
