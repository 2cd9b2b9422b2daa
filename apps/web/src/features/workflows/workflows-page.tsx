'use client';

import type { ReactNode } from 'react';
import { useUrl } from '../../lib/url.ts';
import { WorkflowList } from './workflow-list.tsx';
import { WorkflowPage } from './workflow-page.tsx';

export function WorkflowsPage(): ReactNode {
  const name = useUrl().get('name');
  return name ? <WorkflowPage key={name} name={name} /> : <WorkflowList />;
}
