import { graphql, type ResultOf } from '../../api/graphql.ts';
import type { Look } from '../../ui/badge.tsx';
import { NODE_LOOKS, RUN_LOOKS } from '../../words/looks.ts';

export const RunLookFragment = graphql(`fragment RunLook on Run { status retryingCount waitingCount }`);

/** A run that goes on while a node retries or waits must not look healthy. */
export function runLook({ status, retryingCount, waitingCount }: ResultOf<typeof RunLookFragment>): Look {
  if (status !== 'EXECUTING' && status !== 'VERIFYING') return RUN_LOOKS[status];
  if (waitingCount > 0) return NODE_LOOKS.WAITING;
  return retryingCount > 0 ? NODE_LOOKS.RETRYING : RUN_LOOKS[status];
}
