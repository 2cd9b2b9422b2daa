import type { ReactNode } from 'react';
import { Console } from '../features/shell/console.tsx';
import './globals.css';

// Runs before the first paint, so that a dark console never flashes white.
const APPLY_THEME = `document.documentElement.dataset.scheme=localStorage.getItem('reweave.theme')??'system'`;

export default function Layout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en" suppressHydrationWarning>
      <head>
        <script>{APPLY_THEME}</script>
      </head>
      <body>
        <Console>{children}</Console>
      </body>
    </html>
  );
}
