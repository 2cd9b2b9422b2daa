import type { ReactNode } from 'react';
import { runHref } from '../../lib/url.ts';
import { Link } from '../../ui/link.tsx';

export function RunLink({ runId, title }: { runId: string; title?: string | null }): ReactNode {
  return (
    <Link href={runHref(runId)} className="link wrap-anywhere">
      {title ?? 'Run'} <span className="font-mono text-xs">…{runId.slice(-7)}</span>
    </Link>
  );
}
