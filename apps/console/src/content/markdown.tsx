import { useTranslations } from 'next-intl';
import { memo, type ReactNode } from 'react';
import { ErrorBoundary } from 'react-error-boundary';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { CodeBlock } from './code';
import styles from './markdown.module.css';
import { isTooDense, splitBlocks } from './markdown-blocks';

/** A relative address would point into Covey itself, as the person who clicks it. */
function onlyExternal(url: string): string | undefined {
  return /^(https?:\/\/|mailto:)/i.test(url) ? url : undefined;
}

function ExternalLink({ href, children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!href) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer nofollow">
      {children}
    </a>
  );
}

/** Loading an image would tell its server whatever the agent put in the address. */
function ImageLink({ src, alt }: { src?: unknown; alt?: string }): ReactNode {
  const t = useTranslations('content');
  return (
    <ExternalLink href={typeof src === 'string' ? src : undefined}>
      {alt ? t('image', { alt }) : t('unnamedImage')}
    </ExternalLink>
  );
}

const COMPONENTS: Components = {
  a: ExternalLink,
  img: ImageLink,
  pre({ node }) {
    const code = node?.children[0];
    if (code?.type !== 'element') return null;
    const text = code.children.map((child) => (child.type === 'text' ? child.value : '')).join('');
    const language = String(code.properties.className ?? '').replace('language-', '');
    return <CodeBlock code={text.replace(/\n$/, '')} language={language} />;
  },
};

const Parsed = memo(function Parsed({ text }: { text: string }): ReactNode {
  const plain = <p className={styles.plain}>{text}</p>;
  if (isTooDense(text)) return plain;
  return (
    // One message that the parser throws on must not take the chat with it.
    <ErrorBoundary fallback={plain}>
      <ReactMarkdown
        remarkPlugins={[remarkGfm]}
        components={COMPONENTS}
        urlTransform={onlyExternal}
      >
        {text}
      </ReactMarkdown>
    </ErrorBoundary>
  );
});

/** An agent's text. HTML in it is shown as text. */
export function Markdown({ text, growing }: { text: string; growing?: boolean }): ReactNode {
  return (
    <div className={styles.markdown}>
      {(growing ? splitBlocks(text) : [text]).map((block, index) => (
        <Parsed key={index} text={block} />
      ))}
    </div>
  );
}
