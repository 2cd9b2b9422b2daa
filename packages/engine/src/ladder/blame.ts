import { isConfident, pointsUpstream } from '../diagnosis/confidence.ts';
import { diagnoseFailure } from '../diagnosis/diagnose.ts';
import type { Failure } from '../diagnosis/failure.ts';
import { observe } from '../diagnosis/observe.ts';
import { reaches } from '../graph/traverse.ts';
import { judgeRepairs } from '../mutations/judge.ts';
import type { Circumstances } from '../run/inputs.ts';
import { builtOn } from '../run/requeue.ts';
import { needsOf, nodeOf } from '../run/run-index.ts';
import type { NodeState, RunState } from '../run/state.ts';
import type { Turn } from '../run/turn.ts';
import { named } from '../words.ts';

/** A helper answers to its owner, a default is nobody's answer, and an output that was upheld is not doubted twice. */
function canBeBlamed(node: NodeState | undefined): node is NodeState {
  return node?.output !== undefined && !node.spec.role && node.status !== 'SKIPPED' && !node.upheld;
}

/** The node whose output made this one fail: an ancestor that it blames, or a confident input that others fail on too. */
export function culpritOf(state: RunState, { spec }: NodeState, failure: Failure): NodeState | undefined {
  const blamed = state.nodes.get(failure.blame ?? '');
  if (canBeBlamed(blamed) && reaches(spec.id, blamed.spec.id, (id) => needsOf(state, id))) return blamed;
  if (!pointsUpstream(failure) || spec.role) return undefined;
  const isDoubted = ({ output, doubters = [] }: NodeState): boolean =>
    isConfident(output) && doubters.some((id) => id !== spec.id && !nodeOf(state, id).spec.role);
  return spec.needs.map((id) => nodeOf(state, id)).find((need) => isDoubted(need) && canBeBlamed(need));
}

/** Makes it the node's own failure that its output was found wrong after it had passed its gate. */
export function blame(
  turn: Turn,
  node: NodeState,
  failure: Failure,
  circumstances: Circumstances,
  accuser?: string,
): void {
  const diagnosis = diagnoseFailure(turn.state, node, failure, circumstances, node.output);
  turn.emit('NodeBlamed', { nodeId: node.spec.id, failure, diagnosis, circumstances, accuser });
  observe(turn, node, node.output, true);
}

/** The fault belongs to the node that was wrong, and not to the one that noticed. */
export function accuse(
  turn: Turn,
  culprit: NodeState,
  accuser: NodeState,
  { message, topic, blame: blamed }: Failure,
  circumstances: Circumstances,
): void {
  const { id } = culprit.spec;
  if (blamed !== id) {
    const warning = `Several consumers of ${named(id)} fail, so its confident output is suspected before they are.`;
    turn.warn('BYZANTINE_BLINDNESS', id, warning);
  }
  const failure: Failure = {
    kind: 'CHECK_FAILED',
    message: `${named(accuser.spec.id)} failed on this output: ${message}`,
    topic,
  };
  blame(turn, culprit, failure, { fixes: circumstances.fixes }, accuser.spec.id);
  if (culprit.climb) judgeRepairs(turn, culprit, culprit.climb);
}

/** The output stands, so those that failed on it must look to themselves. */
export function uphold(turn: Turn, node: NodeState): void {
  const { id } = node.spec;
  turn.emit('OutputUpheld', { nodeId: id });
  observe(turn, node, node.output, false);
  for (const { spec, knockOnOf } of builtOn(turn.state, node)) {
    if (knockOnOf === id && !turn.state.head.ending) turn.emit('NodeDeferred', { nodeId: spec.id, next: 'climb' });
  }
}
