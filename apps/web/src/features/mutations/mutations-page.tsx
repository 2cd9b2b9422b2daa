'use client';

import dynamic from 'next/dynamic';
import type { ReactNode } from 'react';
import { Page } from '../../ui/page.tsx';
import { Loading } from '../../ui/states.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { MutationDialog } from './mutation-dialog.tsx';
import { MutationLog } from './mutation-log.tsx';

const MostRepaired = dynamic(async () => (await import('./most-repaired.tsx')).MostRepaired, { loading: Loading });
const RememberedFixes = dynamic(async () => (await import('./remembered-fixes.tsx')).RememberedFixes, {
  loading: Loading,
});

const RepairCharts = dynamic(async () => (await import('./repair-charts.tsx')).RepairCharts, { loading: Loading });

export function MutationsPage(): ReactNode {
  return (
    <Page title="Mutations" note="Every change to a running graph, and why it was made">
      <Tabs
        label="Mutations"
        tabs={[
          { id: 'log', label: 'Log', content: <MutationLog /> },
          { id: 'steps', label: 'Most repaired', content: <MostRepaired /> },
          { id: 'results', label: 'What works', content: <RepairCharts /> },
          { id: 'fixes', label: 'Remembered fixes', content: <RememberedFixes /> },
        ]}
      />
      <MutationDialog />
    </Page>
  );
}
