import { graphql, type ResultOf } from '../../api/graphql.ts';
import type { Look } from '../../ui/badge.tsx';
import { NODE_LOOKS, RUN_LOOKS, STALLED } from '../../words/looks.ts';

export const RunLookFragment = graphql(
  `fragment RunLook on Run { status retryingCount waitingCount standing awaitsProgram }`,
);

/** A run that goes on while a node retries or waits must not look healthy, nor one that left side effects harmless. */
export function runLook({
  status,
  retryingCount,
  waitingCount,
  standing,
  awaitsProgram,
}: ResultOf<typeof RunLookFragment>): Look {
  if (awaitsProgram) return STALLED;
  if (status === 'CANCELLED' && standing.length > 0) return { ...RUN_LOOKS.CANCELLED, tone: 'warn' };
  if (status !== 'EXECUTING' && status !== 'VERIFYING' && status !== 'WAITING') return RUN_LOOKS[status];
  if (waitingCount > 0) return NODE_LOOKS.WAITING;
  return retryingCount > 0 ? NODE_LOOKS.RETRYING : RUN_LOOKS[status];
}
