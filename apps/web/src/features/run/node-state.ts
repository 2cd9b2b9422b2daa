import { graphql, type ResultOf } from '../../api/graphql.ts';
import type { ShownStatus } from '../../words/looks.ts';
import { isRoutine } from '../runs/wait.tsx';

export const NodeStateFragment = graphql(
  `fragment NodeState on RunNode { id status interrupted skipReason waitsFor { kind } }`,
);

interface Ending {
  finishedAt: string | null;
  standing: readonly string[];
}

/** A node's status, with why it is so and what the end of its run has made of it. */
export function stateIn({ finishedAt, standing }: Ending): (node: ResultOf<typeof NodeStateFragment>) => ShownStatus {
  const stands = new Set(standing);
  return ({ id, status, interrupted, skipReason, waitsFor }) => {
    if (stands.has(id) && (status !== 'FAILED' || interrupted)) return 'STANDING';
    if (status === 'FAILED' && interrupted) return 'INTERRUPTED';
    if (status === 'SKIPPED' && (skipReason === 'CONDITION' || skipReason === 'NEEDS')) return 'NOT_TAKEN';
    // It waits for its turn under a rate.
    if (status === 'WAITING' && !waitsFor) return 'ASLEEP';
    if (waitsFor && isRoutine(waitsFor) && waitsFor.kind !== 'WORKER') return 'ASLEEP';
    return status === 'PENDING' && finishedAt ? 'NOT_RUN' : status;
  };
}
