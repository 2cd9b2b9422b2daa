'use client';

import dynamic from 'next/dynamic';
import type { ReactNode } from 'react';
import { Page } from '../../ui/page.tsx';
import { Loading } from '../../ui/states.tsx';

const Explorer = dynamic(async () => (await import('./explorer.tsx')).Explorer, { ssr: false, loading: Loading });

export function ExplorerPage(): ReactNode {
  return (
    <Page title="API" note="Everything that this console shows and does, over GraphQL">
      <Explorer />
    </Page>
  );
}
