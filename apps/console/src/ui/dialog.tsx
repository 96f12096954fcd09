import { X } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useEffect, useId, useRef, useState, type ComponentProps, type ReactNode } from 'react';
import { Button } from './button';
import styles from './dialog.module.css';

interface Props {
  title: string;
  onClose(): void;
  children: ReactNode;
}

/** A modal that is open for as long as it is rendered. `data-autofocus` marks its first control. */
export function Dialog({ title, onClose, children }: Props): ReactNode {
  const t = useTranslations('ui');
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>('[data-autofocus]')?.focus();
  }, []);

  return (
    <dialog ref={dialog} className={styles.dialog} aria-labelledby={titleId} onClose={onClose}>
      <header>
        <h2 id={titleId}>{title}</h2>
        <Button
          variant="quiet"
          icon={X}
          label={t('close')}
          onClick={() => dialog.current?.close()}
        />
      </header>
      {children}
    </dialog>
  );
}

export function DialogActions({ children }: { children: ReactNode }): ReactNode {
  return <footer className={styles.actions}>{children}</footer>;
}

interface ConfirmProps extends Omit<ComponentProps<typeof Button>, 'onClick'> {
  question: string;
  consequence: string;
  onConfirm(): void;
}

/** A button for what can't be undone: it asks first. */
export function ConfirmButton(props: ConfirmProps): ReactNode {
  const { question, consequence, onConfirm, ...button } = props;
  const t = useTranslations('ui');
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setAsking(true)} />
      {asking && (
        <Dialog title={question} onClose={() => setAsking(false)}>
          <p>{consequence}</p>
          <form method="dialog">
            <DialogActions>
              <Button type="submit" data-autofocus>
                {t('goBack')}
              </Button>
              <Button type="submit" variant="danger" onClick={onConfirm}>
                {button.children}
              </Button>
            </DialogActions>
          </form>
        </Dialog>
      )}
    </>
  );
}
