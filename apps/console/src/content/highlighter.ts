import { toJsxRuntime } from 'hast-util-to-jsx-runtime';
import { common, createLowlight } from 'lowlight';
import type { ReactNode } from 'react';
import { Fragment, jsx, jsxs } from 'react/jsx-runtime';

/** Past this, highlighting would hold up the page. */
const MAX_LENGTH = 20_000;

const lowlight = createLowlight(common);

export function highlight(code: string, language: string): ReactNode {
  if (code.length > MAX_LENGTH || !lowlight.registered(language)) return code;
  return toJsxRuntime(lowlight.highlight(language, code), { Fragment, jsx, jsxs });
}
