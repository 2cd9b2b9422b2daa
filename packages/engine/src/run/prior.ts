import { callsModels, isRepeatable } from '../graph/method.ts';
import { named } from '../words.ts';
import { complete, startCheck } from './gate.ts';
import type { OutcomeOf } from './inputs.ts';
import { nodeOf } from './run-index.ts';
import type { NodeState } from './state.ts';
import type { Turn } from './turn.ts';

/** Whether a replay has yet to find out if the node's work is the same as before. */
export function isToCompare({ prior, compared, next }: NodeState): boolean {
  return prior?.digest !== undefined && !compared && next === undefined;
}

/** A tool may read what the nodes before it left outside the run. So if one of those ran again, so does a harmless tool. */
function followsItsNeeds({ method }: NodeState['spec']): boolean {
  return isRepeatable(method) && !callsModels(method.action);
}

/** The same work keeps its result or, if it failed, its idempotency key. */
export function takeUpPrior(turn: Turn, node: NodeState, { digest, rejection }: OutcomeOf<'compared'>): void {
  const { spec, prior } = node;
  const nodeId = spec.id;
  const isStale = !prior?.standsIn && followsItsNeeds(spec) && spec.needs.some((id) => !nodeOf(turn.state, id).reused);
  if (digest !== prior?.digest) turn.emit('WorkCompared', { nodeId, keeps: 'nothing' });
  else if (prior.output === undefined || rejection || isStale) turn.emit('WorkCompared', { nodeId, keeps: 'key' });
  else {
    turn.emit('WorkCompared', { nodeId, keeps: 'output' });
    if (prior.degraded) turn.warn('DEGRADED', nodeId, `The output of ${named(nodeId)} was built on a draft.`);
    if (prior.recheck) startCheck(turn, node);
    else complete(turn, node, {});
  }
}
