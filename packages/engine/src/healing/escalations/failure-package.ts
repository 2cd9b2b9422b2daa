import { nodeNamed } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import { builtOn } from '../../core/invalidate.ts';
import { resumeOf } from '../../core/phase.ts';
import type { RunState } from '../../core/state.ts';
import type { Turn } from '../../core/turn.ts';
import { type Failure, isOutage } from '../../model/failure.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import type { Audience, Escalation } from '../../model/records/escalation.ts';
import { named, quote } from '../../model/words.ts';
import { diagnoseFailure } from '../diagnosis/diagnose.ts';
import { ownObstacle, sharedObstacle } from '../ladder/guards.ts';
import { skillsFor } from '../ladder/level-2.ts';
import { causeOf } from '../mutations/judge.ts';
import type { Cause } from '../mutations/log.ts';
import { ladderOf, logEscalation, openEscalation } from './open.ts';
import { adviceOn } from './recommend.ts';

function audienceOf(state: RunState, node: Instance, failure: Failure): Audience {
  if (isOutage(failure)) return 'INFRASTRUCTURE';
  const lacking = nodeNamed(state, node, failure.blockedOn) ? undefined : (failure.blockedOn ?? failure.topic);
  return lacking !== undefined && skillsFor(state, node, [lacking]).length === 0 ? 'SKILL_ACQUISITION' : 'HUMAN';
}

function summaryOf(node: Instance, failure: Failure, affected: Instance[]): string {
  const id = named(node.spec.id);
  const error = quote(failure.message);
  const obstacle = sharedObstacle(affected) ?? (resumeOf(node) === 'gate' ? undefined : ownObstacle(node));
  const helper = node.climb?.helperFailure;
  if (node.output !== undefined)
    return `The output of ${id} seems wrong (${error}), and ${obstacle ?? 'no repair is left'}.`;
  if (resumeOf(node) === 'gate') return `The check of ${id} cannot answer: ${error}`;
  if (failure.needsPerson && !obstacle) return `${id} needs a decision: ${error}`;
  if (isOutage(failure) && !obstacle) return `${id} has no route that works: ${error}`;
  return `${id} failed with ${error}, ${helper ? `${helper}, ` : ''}and ${obstacle ?? 'no repair is left'}.`;
}

/** A node whose routes are all down is parked on their breakers, and all that are parked on the same share an incident. */
function parking(node: Instance, failure: Failure): Partial<Escalation> {
  const failures = failure.causes?.map((cause) => cause.failure) ?? [failure];
  const parkedOn = [...new Set(failures.flatMap(({ breakerId }) => breakerId ?? []))].sort();
  if (!isOutage(failure) || parkedOn.length === 0 || (resumeOf(node) !== 'gate' && ownObstacle(node))) return {};
  return failure.causes ? { parkedOn, incidentId: fingerprint(...parkedOn) } : { parkedOn };
}

function whyNotEntered(isOff: boolean, { needsPerson }: Failure): string {
  if (isOff) return 'The workflow has `repair: off`.';
  return needsPerson
    ? 'No repair may act on this failure.'
    : 'Whatever it tried would run the action again, which is not safe.';
}

/** Level 5. The rubber-stamp guard lets no package through that is silent on a lower level. */
export function escalateFailure(turn: Turn, node: Instance, cause: Cause): void {
  const { state } = turn;
  const { failure, diagnosis } = cause;
  const isOff = state.workflow.repair === 'off';
  const affected = builtOn(state, node, false);
  if (!isOff && !failure.needsPerson && !node.climb?.steps.length) {
    const warning = `${named(node.spec.id)} reached a person with no lower level entered, so each was made to say why.`;
    turn.warn('RUBBER_STAMP', node.spec.id, warning);
  }
  logEscalation(turn, node, cause);
  openEscalation(turn, node, {
    kind: 'FAILURE',
    audience: audienceOf(state, node, failure),
    summary: summaryOf(node, failure, affected),
    failure,
    diagnosis,
    ladder: ladderOf(node, whyNotEntered(isOff, failure)),
    advice: adviceOn(state, node, failure),
    affected: node.output === undefined ? undefined : affected.map(({ spec }) => spec.id),
    ...(isOff ? {} : parking(node, failure)),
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
    node.climb ? causeOf(node.climb) : { failure, diagnosis: diagnoseFailure(turn.state, node, failure, {}) },
  );
}
