import type { Enum } from '../../api/graphql.ts';
import type { Instance } from '../../words/looks.ts';

interface Ending {
  finishedAt: string | null;
  standing: readonly string[];
}

/** A node's status, with what the end of its run has made of it. */
export function stateIn({
  finishedAt,
  standing,
}: Ending): (node: { id: string; status: Enum<'NodeStatus'>; interrupted: boolean }) => Instance {
  const stands = new Set(standing);
  return ({ id, status, interrupted }) => {
    if (stands.has(id) && (status !== 'FAILED' || interrupted)) return 'STANDING';
    if (status === 'FAILED' && interrupted) return 'INTERRUPTED';
    return status === 'PENDING' && finishedAt ? 'NOT_RUN' : status;
  };
}
