import type { ReactNode } from 'react';

/** The tags that translations may use. */
export const TAGS = {
  code: (chunks: ReactNode): ReactNode => <code>{chunks}</code>,
};

/** A message from the server, which puts commands between backticks. */
export function withCode(message: string): ReactNode {
  return message
    .split(/`([^`\n]+)`/)
    .map((part, index) => (index % 2 === 0 ? part : <code key={index}>{part}</code>));
}
