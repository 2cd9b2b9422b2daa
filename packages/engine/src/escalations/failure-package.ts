import { type Failure, isOutage } from '../diagnosis/failure.ts';
import { fingerprint } from '../diagnosis/fingerprint.ts';
import { ownObstacle, sharedObstacle } from '../ladder/guards.ts';
import { skillsFor } from '../ladder/level-2.ts';
import type { Cause } from '../mutations/log.ts';
import { builtOn } from '../run/requeue.ts';
import type { NodeState, RunState } from '../run/state.ts';
import type { Turn } from '../run/turn.ts';
import { named, quote } from '../words.ts';
import type { Audience, Escalation } from './escalation.ts';
import { ladderOf, logEscalation, open } from './open.ts';
import { adviceOn } from './recommend.ts';

function audienceOf(state: RunState, failure: Failure): Audience {
  if (isOutage(failure)) return 'INFRASTRUCTURE';
  const lacking = state.nodes.has(failure.blockedOn ?? '') ? undefined : (failure.blockedOn ?? failure.topic);
  return lacking !== undefined && skillsFor(state, [lacking]).length === 0 ? 'SKILL_ACQUISITION' : 'HUMAN';
}

function summaryOf(node: NodeState, failure: Failure, affected: NodeState[]): string {
  const id = named(node.spec.id);
  const error = quote(failure.message);
  const obstacle = sharedObstacle(affected) ?? (node.next === 'check' ? undefined : ownObstacle(node));
  const helper = node.climb?.helperFailure;
  if (node.output !== undefined)
    return `The output of ${id} seems wrong (${error}), and ${obstacle ?? 'no repair is left'}.`;
  if (node.next === 'check') return `The check of ${id} cannot answer: ${error}`;
  if (failure.needsPerson && !obstacle) return `${id} needs a decision: ${error}`;
  if (isOutage(failure) && !obstacle) return `${id} has no route that works: ${error}`;
  return `${id} failed with ${error}, ${helper ? `${helper}, ` : ''}and ${obstacle ?? 'no repair is left'}.`;
}

/** A node whose routes are all down is parked on their breakers, and all that are parked on the same share an incident. */
function parking(node: NodeState, failure: Failure): Partial<Escalation> {
  const failures = failure.causes?.map((cause) => cause.failure) ?? [failure];
  const parkedOn = [...new Set(failures.flatMap(({ breakerId }) => breakerId ?? []))].sort();
  if (!isOutage(failure) || parkedOn.length === 0 || (node.next !== 'check' && ownObstacle(node))) return {};
  return failure.causes ? { parkedOn, incidentId: fingerprint(...parkedOn) } : { parkedOn };
}

function whyNotEntered(isOff: boolean, { needsPerson }: Failure): string {
  if (isOff) return 'The workflow has `repair: off`.';
  return needsPerson
    ? 'No repair may act on this failure.'
    : 'Whatever it tried would run the action again, which is not safe.';
}

/** Level 5. The rubber-stamp guard lets no package through that is silent on a lower level. */
export function escalateFailure(turn: Turn, node: NodeState, cause: Cause): void {
  const { state } = turn;
  const { failure, diagnosis } = cause;
  const isOff = state.workflow.repair === 'off';
  const affected = builtOn(state, node);
  if (!isOff && !failure.needsPerson && !node.climb?.steps.length) {
    const warning = `${named(node.spec.id)} reached a person with no lower level entered, so each was made to say why.`;
    turn.warn('RUBBER_STAMP', node.spec.id, warning);
  }
  logEscalation(turn, node, cause);
  open(turn, node, {
    kind: 'FAILURE',
    audience: audienceOf(state, failure),
    summary: summaryOf(node, failure, affected),
    failure,
    diagnosis,
    ladder: ladderOf(node, whyNotEntered(isOff, failure)),
    advice: adviceOn(state, node, failure),
    affected: node.output === undefined ? undefined : affected.map(({ spec }) => spec.id),
    ...(isOff ? {} : parking(node, failure)),
  });
}
