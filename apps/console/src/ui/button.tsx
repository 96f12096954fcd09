import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import styles from './button.module.css';
import { Spinner } from './status';

interface Props extends ComponentProps<'button'> {
  variant?: 'primary' | 'plain' | 'quiet' | 'danger';
  icon?: LucideIcon;
  /** The name of a button that shows only its icon. */
  label?: string;
  busy?: boolean;
}

export function Button(props: Props): ReactNode {
  const { variant = 'plain', icon: Icon, label, busy, disabled, children, ...rest } = props;
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      disabled={disabled || busy}
      {...rest}
      className={clsx(styles.button, styles[variant], !children && styles.square, rest.className)}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}
