'use client';

import type { ReactNode } from 'react';
import { Page } from '../../ui/page.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { useViewer } from '../shell/viewer.tsx';
import { AuditTrail } from './audit-trail.tsx';
import { Providers } from './providers.tsx';
import { Tokens } from './tokens.tsx';
import { WorkerQueues } from './worker-queues.tsx';

const PROVIDERS_TAB = { id: 'providers', label: 'Providers', content: <Providers /> };
const TABS = [PROVIDERS_TAB, { id: 'queues', label: 'Queues', content: <WorkerQueues /> }];

const ADMIN_TABS = [
  { id: 'tokens', label: 'Tokens', content: <Tokens /> },
  { id: 'audit', label: 'Audit trail', content: <AuditTrail /> },
];

export function SettingsPage(): ReactNode {
  const { role, seesAll } = useViewer();
  const tabs = role === 'ADMIN' ? [...TABS, ...ADMIN_TABS] : TABS;
  return (
    <Page title="Settings">
      <Tabs label="Settings" tabs={seesAll ? tabs : [PROVIDERS_TAB]} />
    </Page>
  );
}
