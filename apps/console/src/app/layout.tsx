import type { Viewport } from 'next';
import type { ReactNode } from 'react';
import { Providers } from '../shell/providers';
import '../ui/tokens.css';
import '../ui/base.css';

export const viewport: Viewport = { interactiveWidget: 'resizes-content' };

export default function RootLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en">
      <body>
        <Providers>{children}</Providers>
      </body>
    </html>
  );
}
