'use client';

import type { ReactNode } from 'react';
import { Page } from '../../ui/page.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { Groups } from './groups.tsx';
import { Replays } from './replays.tsx';

export function DeadLettersPage(): ReactNode {
  return (
    <Page title="Dead letters" note="Work that failed for good, kept until it is recovered or dismissed">
      <Tabs
        label="Dead letters"
        tabs={[
          { id: 'groups', label: 'By cause', content: <Groups /> },
          { id: 'replays', label: 'Replays', content: <Replays /> },
        ]}
      />
    </Page>
  );
}
