import { consumersOf, isDone, nodeNamed, nodeOf, prerequisitesOf } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import { builtOn } from '../../core/invalidate.ts';
import type { RunState } from '../../core/state.ts';
import type { Turn } from '../../core/turn.ts';
import { answersItself } from '../../model/action.ts';
import type { Circumstances } from '../../model/diagnosis.ts';
import type { Failure } from '../../model/failure.ts';
import { reaches } from '../../model/traverse.ts';
import { named } from '../../model/words.ts';
import { isRefusal } from '../culprit/refusal.ts';
import { isConfident, pointsUpstream } from '../diagnosis/confidence.ts';
import { observe } from '../diagnosis/observe.ts';
import { findingOf } from '../diagnosis/setback.ts';
import { judgeRepairs } from '../mutations/judge.ts';

/** A helper or a turn is blamed through its owner. A default is never blamed, nor is an output that has been upheld. */
function canBeBlamed(node: Instance | undefined): node is Instance {
  const isAnswer =
    node?.output !== undefined &&
    node.phase.type !== 'Skipped' &&
    answersItself(node.spec.method.action) &&
    node.origin !== 'turn';
  return isAnswer && node.origin !== 'repair' && !node.upheld;
}

function isFailingOnItsInputs(node: Instance): boolean {
  const { climb } = node;
  return node.origin !== 'repair' && !isDone(node) && climb?.isCurrent === true && pointsUpstream(climb.failure);
}

/** The node whose output made this one fail: one upstream that it blames, or a confident input that others fail on too. */
export function culpritOf(state: RunState, node: Instance, failure: Failure): Instance | undefined {
  const { id, needs } = node.spec;
  const blamed = nodeNamed(state, node, failure.blame);
  if (canBeBlamed(blamed) && blamed !== node && reaches(id, blamed.spec.id, (other) => prerequisitesOf(state, other)))
    return blamed;
  // A refusal is traced by its values instead.
  if (!pointsUpstream(failure) || node.origin === 'repair' || isRefusal(node, failure)) return undefined;
  const isDoubted = ({ output, spec }: Instance): boolean =>
    isConfident(output) &&
    [...consumersOf(state, spec.id)].some((other) => other !== id && isFailingOnItsInputs(nodeOf(state, other)));
  return needs.map((need) => nodeOf(state, need)).find((need) => isDoubted(need) && canBeBlamed(need));
}

/** Makes it the node's own failure that its output was found wrong after it had passed its gate. */
export function blame(
  turn: Turn,
  node: Instance,
  failure: Failure,
  circumstances: Circumstances,
  accuser?: string,
): void {
  turn.emit('NodeBlamed', {
    nodeId: node.spec.id,
    ...findingOf(turn.state, node, failure, circumstances, node.output),
    accuser,
  });
  observe(turn, node, node.output, true);
}

/** The fault belongs to the node that was wrong, and not to the one that noticed. */
export function accuse(
  turn: Turn,
  culprit: Instance,
  accuser: Instance,
  { message, topic, blame: blamed }: Failure,
  circumstances: Circumstances,
): void {
  const { id } = culprit.spec;
  if (nodeNamed(turn.state, accuser, blamed) !== culprit) {
    const warning = `Several consumers of ${named(id)} fail, so its confident output is suspected before they are.`;
    turn.warn('BYZANTINE_BLINDNESS', id, warning);
  }
  const failure: Failure = {
    kind: 'CHECK_FAILED',
    message: `${named(accuser.spec.id)} failed on this output: ${message}`,
    topic,
  };
  blame(turn, culprit, failure, { fixes: circumstances.fixes, lessons: circumstances.lessons }, accuser.spec.id);
  if (culprit.climb) judgeRepairs(turn, culprit, culprit.climb);
}

/** The output stands, so those that failed on it must look elsewhere. With `against`, other accusers may still suspect it. */
export function uphold(turn: Turn, node: Instance, against?: string): void {
  const { id } = node.spec;
  turn.emit('OutputUpheld', { nodeId: id, against });
  observe(turn, node, node.output, false);
  for (const { spec, phase } of builtOn(turn.state, node)) {
    if (phase.type === 'Failed' && phase.causedBy === id && !turn.state.head.ending)
      turn.emit('NodeDeferred', { nodeId: spec.id, resume: 'ladder' });
  }
}
