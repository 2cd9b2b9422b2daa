import type { ReactNode } from 'react';
import { runHref } from '../../lib/url.ts';
import { Link } from '../../ui/link.tsx';

export function RunLink({
  id,
  workflow,
  nodeId,
}: {
  id: string;
  workflow?: string | null;
  nodeId?: string | null;
}): ReactNode {
  return (
    <Link href={runHref(id, nodeId)} className="link py-0.5">
      {workflow} <span className="font-mono text-xs">…{id.slice(-7)}</span>
    </Link>
  );
}
