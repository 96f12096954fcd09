import type { ReactNode } from 'react';

/** The tags that translations may use. */
export const TAGS = {
  code: (chunks: ReactNode): ReactNode => <code>{chunks}</code>,
};
