import { useQuery } from '@tanstack/react-query';
import { memo, type ReactNode } from 'react';
import { Copyable } from '../ui/copy';
import './syntax.css';

type Highlight = (code: string, language: string) => ReactNode;

/** Gives plain text until the highlighter has loaded. */
export function useHighlighter(): Highlight {
  const { data } = useQuery({
    queryKey: ['highlighter'],
    queryFn: async () => ({ highlight: (await import('./highlighter')).highlight }),
    staleTime: 'static',
    gcTime: Infinity,
  });
  return data?.highlight ?? ((code) => code);
}

interface Props {
  code: string;
  language: string;
  wrap?: boolean;
}

export const CodeBlock = memo(function CodeBlock({ code, language, wrap }: Props): ReactNode {
  const highlight = useHighlighter();
  return (
    <Copyable text={code} wrap={wrap}>
      {highlight(code, language)}
    </Copyable>
  );
});
