import { nodeNamed } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import { builtOn } from '../../core/invalidate.ts';
import { resumeOf } from '../../core/phase.ts';
import type { RunState } from '../../core/state.ts';
import type { Turn } from '../../core/turn.ts';
import { type Failure, isOutage, isServiceDown } from '../../model/failure.ts';
import type { Audience } from '../../model/records/escalation.ts';
import { formatDuration, named, quoteMessage } from '../../model/words.ts';
import { withProvenance } from '../culprit/suspects.ts';
import { diagnoseFailure } from '../diagnosis/diagnose.ts';
import { failedOnFormerInputs, ownObstacle, sharedObstacle } from '../ladder/guards.ts';
import { skillsFor } from '../ladder/level-2.ts';
import { loopBack } from '../ladder/remedies.ts';
import { startRepair } from '../mutations/apply.ts';
import { causeOfClimb } from '../mutations/judge.ts';
import type { Cause } from '../mutations/log.ts';
import { ladderOf, logEscalation, openEscalation } from './open.ts';
import { isSafeToRetry, parkingOf } from './parking.ts';
import { recommendationsFor } from './recommend.ts';

function audienceOf(state: RunState, node: Instance, failure: Failure): Audience {
  // Whether a write went through is for a person to find out, whatever kept its answer away.
  if (isOutage(failure) && (isSafeToRetry(node) || !isServiceDown(failure))) return 'INFRASTRUCTURE';
  const lacking = nodeNamed(state, node, failure.blockedOn) ? undefined : (failure.blockedOn ?? failure.topic);
  return lacking !== undefined && skillsFor(state, node, [lacking]).length === 0 ? 'SKILL_ACQUISITION' : 'HUMAN';
}

function summaryOf(node: Instance, failure: Failure, affected: Instance[]): string {
  const id = named(node.spec.id);
  const error = quoteMessage(failure.message);
  const obstacle = sharedObstacle(affected) ?? (resumeOf(node) === 'gate' ? undefined : ownObstacle(node));
  const helper = node.climb?.helperFailure;
  if (node.output !== undefined)
    return `The output of ${id} seems wrong (${error}), and ${obstacle ?? 'no repair is left'}.`;
  if (resumeOf(node) === 'gate') return `The check of ${id} cannot answer: ${error}`;
  if (obstacle && failedOnFormerInputs(node))
    return `${id} has not been tried on its new inputs: an earlier try failed with ${error}, and ${obstacle}.`;
  if (failure.needsPerson && !obstacle) return `${id} needs a decision: ${error}`;
  if (isOutage(failure) && !obstacle) return `${id} has no route that works: ${error}`;
  return `${id} failed with ${error}, ${helper ? `${helper}, ` : ''}and ${obstacle ?? 'no repair is left'}.`;
}

function whyNotEntered(isOff: boolean, { needsPerson }: Failure): string {
  if (isOff) return 'The workflow has `repair: off`.';
  return needsPerson
    ? 'No repair may act on this failure.'
    : 'Whatever it tried would run the action again, which is not safe.';
}

/** Nobody is asked yet, so it is logged as the wait that it is, and has helped if the service comes back. */
function logOutwait(turn: Turn, node: Instance, cause: Cause, forMs: number): void {
  const summary = `Parked ${named(node.spec.id)} until its service is back. Nobody is told for ${formatDuration(forMs)}.`;
  startRepair(turn, node, loopBack({ node }, summary, { level: 1, strategy: 'WAIT' }), cause);
}

/** Level 5: asks a person. The escalation says what each lower level did, or why it was not entered. */
export function escalateFailure(turn: Turn, node: Instance, cause: Cause): void {
  const { state } = turn;
  const { failure, diagnosis } = cause;
  const isOff = state.workflow.repair === 'off';
  const affected = builtOn(state, node, false);
  if (!isOff && !failure.needsPerson && !node.climb?.steps.length) {
    const warning = `${named(node.spec.id)} reached a person with no lower level entered, so each was made to say why.`;
    turn.warn('RUBBER_STAMP', node.spec.id, warning);
  }
  const parking = parkingOf(turn, node, failure);
  if (parking.outwait) logOutwait(turn, node, cause, parking.outwait.until - turn.now);
  else logEscalation(turn, node, cause);
  openEscalation(turn, node, {
    kind: 'FAILURE',
    audience: audienceOf(state, node, failure),
    summary: withProvenance(turn, node, failure, summaryOf(node, failure, affected)),
    failure,
    diagnosis,
    ladder: ladderOf(node, whyNotEntered(isOff, failure)),
    advice: recommendationsFor(state, node, failure),
    affected: node.output === undefined ? undefined : affected.map(({ spec }) => spec.id),
    ...parking,
  });
}

/** Its work must be redone, and an effect of its own stands in the way. */
export function escalateRepetition(turn: Turn, node: Instance): void {
  const failure: Failure = {
    kind: 'OUTCOME_UNKNOWN',
    message: 'Its work must be redone, but what it did before still stands.',
  };
  escalateFailure(
    turn,
    node,
    node.climb ? causeOfClimb(node.climb) : { failure, diagnosis: diagnoseFailure(turn.state, node, failure, {}) },
  );
}
