import { formatDuration, named } from '../../model/words.ts';
import { alternatives, drop, loopBack } from './remedies.ts';
import type { Offers, Situation } from './situation.ts';

const MAX_WAITS = 10;

/** An open breaker has refused the node, so a retry is pointless. `MODEL_FAILOVER` has been tried within the try itself. */
export function* override(situation: Situation): Offers {
  const { state, node, climb } = situation;
  const { breakerId = '', retryAfterMs: delayMs } = climb.failure;
  if (breakerId.startsWith('node:')) {
    yield* alternatives(situation, 1, 'ROUTE_AROUND', 3);
    yield* drop(situation, 1, 'ROUTE_AROUND');
  } else {
    yield* alternatives(situation, 1, 'SKILL_SUBSTITUTION', 1.2);
  }
  if (delayMs !== undefined && delayMs <= state.workflow.policy.retry.maxWaitMs && climb.waits <= MAX_WAITS) {
    const summary = `Held ${named(node.spec.id)} back for ${formatDuration(delayMs)}, as its only route asked.`;
    yield loopBack(situation, summary, { level: 1, strategy: 'WAIT', delayMs });
  }
  return 'A breaker is open on every route, so nothing was tried again.';
}
