import type { ReactNode } from 'react';
import { shortId } from '../../lib/format.ts';
import { runHref } from '../../lib/url.ts';
import { Link } from '../../ui/link.tsx';

interface RunLinkProps {
  runId: string;
  /** What stands before its short id. */
  title?: string | null;
  /** The node to open. */
  nodeId?: string | null;
}

export function RunLink({ runId, title, nodeId }: RunLinkProps): ReactNode {
  return (
    <Link href={runHref(runId, nodeId)} className="link wrap-anywhere py-0.5">
      {title ?? 'Run'} <span className="font-mono text-xs">{shortId(runId)}</span>
    </Link>
  );
}
