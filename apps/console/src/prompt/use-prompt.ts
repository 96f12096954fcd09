import type { SendPrompt } from '@covey/contracts';
import { useTranslations } from 'next-intl';
import { useState } from 'react';
import { useDraft } from './drafts';
import { encodeImage, IMAGE_TYPES, imageBudget, MAX_IMAGES } from './images';

export interface Prompt {
  text: string;
  images: File[];
  takesImages: boolean;
  /** Why a file was not attached. */
  refusal?: string;
  setText(text: string): void;
  attach(files: File[]): Promise<void>;
  detach(image: File): void;
  /** Hands the prompt to `deliver`, and clears it only once that has succeeded. */
  send<Result>(deliver: (prompt: SendPrompt) => Promise<Result>): Promise<Result>;
}

export function usePrompt(draftName: string, takesImages = true): Prompt {
  const t = useTranslations('prompt');
  const [text, setText] = useDraft(draftName, '');
  const [images, setImages] = useState<File[]>([]);
  const [refusal, setRefusal] = useState<string>();

  return {
    text,
    images,
    takesImages,
    refusal,
    setText,
    detach: (image) => setImages(images.filter((other) => other !== image)),
    async attach(files) {
      if (!takesImages) return setRefusal(t('takesNoImages'));
      const readable = await Promise.all(files.map(isReadableImage));
      const good = files.filter((_file, index) => readable[index]);
      const bad = files.find((_file, index) => !readable[index]);
      setImages((current) => [...current, ...good].slice(0, MAX_IMAGES));
      if (bad) setRefusal(t('notAnImage', { name: bad.name }));
      else if (images.length + good.length <= MAX_IMAGES) setRefusal(undefined);
      else setRefusal(t('tooManyImages', { count: MAX_IMAGES }));
    },
    async send(deliver) {
      const budget = imageBudget(text, images.length);
      const encoded = await Promise.all(images.map((image) => encodeImage(image, budget)));
      const result = await deliver({ text, images: encoded });
      // What was typed or attached in the meantime stays.
      setText((current) => (current.startsWith(text) ? current.slice(text.length) : current));
      setImages((current) => current.filter((image) => !images.includes(image)));
      setRefusal(undefined);
      return result;
    },
  };
}

async function isReadableImage(file: File): Promise<boolean> {
  if (!IMAGE_TYPES.includes(file.type)) return false;
  try {
    (await createImageBitmap(file)).close();
    return true;
  } catch {
    return false;
  }
}
