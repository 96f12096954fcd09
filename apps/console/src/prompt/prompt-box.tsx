import { ImagePlus, X } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useEffect, useRef, useState } from 'react';
import type { ClipboardEvent, ComponentProps, KeyboardEvent, ReactNode } from 'react';
import { Button } from '../ui/button';
import { Callout } from '../ui/status';
import { IMAGE_TYPES } from './images';
import styles from './prompt-box.module.css';
import { useDroppedFiles } from './use-dropped-files';
import type { Prompt } from './use-prompt';

interface Props extends ComponentProps<'textarea'> {
  prompt: Prompt;
  /** Enter alone submits the form. Ctrl or ⌘ with Enter always does. */
  enterSends?: boolean;
}

export function isTouch(): boolean {
  return matchMedia('(pointer: coarse)').matches;
}

/** Text with images. Its children go in the bar below the text. */
export function PromptBox(props: Props): ReactNode {
  const { prompt, enterSends, children, ...textarea } = props;
  const t = useTranslations('prompt');
  const picker = useRef<HTMLInputElement>(null);
  useDroppedFiles(prompt.attach);

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): void {
    // Safari reports the Enter that ends an input method's composition only by this key code.
    if (event.key !== 'Enter' || event.nativeEvent.isComposing || event.keyCode === 229) return;
    // A touch keyboard has no Shift+Enter, so there Enter makes a new line.
    const plain = enterSends && !event.shiftKey && !isTouch();
    if (!plain && !event.metaKey && !event.ctrlKey) return;
    event.preventDefault();
    event.currentTarget.form?.requestSubmit();
  }

  function onPaste(event: ClipboardEvent): void {
    const { files, types } = event.clipboardData;
    // Office programs copy text together with a picture of it.
    if (files.length === 0 || types.includes('text/rtf')) return;
    event.preventDefault();
    void prompt.attach([...files]);
  }

  return (
    <div className={styles.box}>
      <textarea
        {...textarea}
        style={{ minHeight: `calc(${textarea.rows ?? 1}lh + 14px)` }}
        value={prompt.text}
        onChange={(event) => prompt.setText(event.target.value)}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
      {prompt.images.length > 0 && (
        <ul className={styles.images}>
          {prompt.images.map((image, index) => (
            <Thumbnail key={index} image={image} onRemove={() => prompt.detach(image)} />
          ))}
        </ul>
      )}
      {prompt.refusal && (
        <Callout tone="warning" role="alert">
          {prompt.refusal}
        </Callout>
      )}
      <div className={styles.bar}>
        {prompt.takesImages && (
          <Button
            variant="quiet"
            icon={ImagePlus}
            label={t('attach')}
            onClick={() => picker.current?.click()}
          />
        )}
        <input
          ref={picker}
          hidden
          multiple
          type="file"
          accept={IMAGE_TYPES.join()}
          onChange={({ target }) => {
            void prompt.attach([...(target.files ?? [])]);
            target.value = '';
          }}
        />
        {children}
      </div>
    </div>
  );
}

function Thumbnail({ image, onRemove }: { image: File; onRemove(): void }): ReactNode {
  const t = useTranslations('prompt');
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const created = URL.createObjectURL(image);
    setUrl(created);
    return () => URL.revokeObjectURL(created);
  }, [image]);
  return (
    <li>
      <img src={url} alt={image.name} />
      <Button
        variant="quiet"
        icon={X}
        label={t('detach', { name: image.name })}
        onClick={onRemove}
      />
    </li>
  );
}
