import { diagnoseFailure } from '../diagnosis/diagnose.ts';
import type { Scores, Verdict } from '../diagnosis/diagnosis.ts';
import { type Failure, isOutage } from '../diagnosis/failure.ts';
import { wayOf } from '../diagnosis/fingerprint.ts';
import { observe } from '../diagnosis/observe.ts';
import { closeEscalation } from '../escalations/close.ts';
import type { Json } from '../json.ts';
import { judgeRepairs } from '../mutations/judge.ts';
import { countFailure, domainOf } from '../run/breaker-path.ts';
import type { Circumstances } from '../run/inputs.ts';
import { jobOf } from '../run/job.ts';
import type { NodeState, Reads } from '../run/state.ts';
import type { Turn } from '../run/turn.ts';
import { named } from '../words.ts';
import { accuse, culpritOf } from './blame.ts';
import { climbLadder } from './ladder.ts';

export interface Report {
  failure: Failure;
  circumstances: Circumstances;
  /** An output that was rejected before it became the node's candidate. */
  output?: Json;
  scores?: Scores;
  reads?: Reads;
  /** If it was reviewers who rejected it. */
  verdicts?: Verdict[];
}

/** Diagnoses a failure, and starts the node whose fault it is up the ladder. */
export function fail(turn: Turn, node: NodeState, report: Report): void {
  const { state } = turn;
  const { circumstances, output, scores, reads, verdicts } = report;
  const nodeId = node.spec.id;
  const way = wayOf(report.failure, [state.input, jobOf(state, node).needs]);
  const culprit = report.failure.needsPerson ? undefined : culpritOf(state, node, report.failure);
  const breaker = domainOf(state, node, report.failure);
  const failure = countFailure(turn, node, { ...report.failure, way }, culprit ? undefined : breaker);
  const diagnosis = diagnoseFailure(state, node, failure, circumstances, output ?? node.candidate);
  turn.emit('NodeFailed', {
    nodeId,
    failure,
    diagnosis,
    circumstances,
    output,
    scores,
    reads,
    knockOnOf: culprit?.spec.id,
  });
  if (failure.kind === 'CHECK_FAILED' && !culprit) observe(turn, node, node.candidate, true);
  if (verdicts) turn.emit('OutputReviewed', { nodeId, verdicts });

  // Only the probe of a parked node runs while its escalation is open.
  if (node.escalationId && !culprit && isOutage(failure)) {
    turn.emit('NodeParked', { nodeId });
    return;
  }
  closeEscalation(turn, node, { note: 'Its route is back.' });

  if (!culprit) {
    if (node.climb) judgeRepairs(turn, node, node.climb);
    climbLadder(turn, node);
    return;
  }
  if (breaker) {
    const warning = `${named(nodeId)} failed because of ${named(culprit.spec.id)}, so that was kept off the breaker ${named(breaker.name)}.`;
    turn.warn('BREAKER_CASCADE', nodeId, warning);
  }
  // A culprit that is already under suspicion takes this node along, whichever way that ends.
  if (culprit.status !== 'COMPLETED' || culprit.escalationId) return;
  accuse(turn, culprit, node, failure, circumstances);
  climbLadder(turn, culprit);
}
