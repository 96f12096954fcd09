import { ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import styles from './disclosure.module.css';

interface Props {
  summary: ReactNode;
  /** Followed until the reader opens or closes it. */
  open?: boolean;
  bare?: boolean;
  children: ReactNode;
}

/** Its content is rendered only while it is open, which keeps long timelines light. */
export function Disclosure({ summary, open = false, bare, children }: Props): ReactNode {
  const [chosen, setChosen] = useState<boolean>();
  const shown = chosen ?? open;
  return (
    <div className={bare ? styles.bare : styles.boxed}>
      <button
        type="button"
        className={styles.summary}
        aria-expanded={shown}
        onClick={() => setChosen(!shown)}
      >
        <ChevronRight className={styles.chevron} />
        {summary}
      </button>
      {shown && <div className={styles.content}>{children}</div>}
    </div>
  );
}

/** The part of a summary that takes the free room, and is cut when there is too little. */
export function Gist({ children }: { children: ReactNode }): ReactNode {
  return <span className={styles.gist}>{children}</span>;
}
