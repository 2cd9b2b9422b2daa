import type { Instance } from '../../core/instance.ts';
import { jobOf } from '../../core/job.ts';
import { flightOf } from '../../core/phase.ts';
import type { Report, Turn } from '../../core/turn.ts';
import { isRejection } from '../../model/failure.ts';
import { wayOf } from '../../model/fingerprint.ts';
import { named } from '../../model/words.ts';
import { countFailure, domainOf } from '../breakers/path.ts';
import { hasSuspects, resumeRepair } from '../culprit/infer.ts';
import { withLack } from '../culprit/lack.ts';
import { observe } from '../diagnosis/observe.ts';
import { findingOf } from '../diagnosis/setback.ts';
import { historyOf } from '../diagnosis/temporal.ts';
import { closeEscalation } from '../escalations/close.ts';
import { staysParked } from '../escalations/parking.ts';
import { watchDeadline } from '../escalations/timeout.ts';
import { judgeRepairs } from '../mutations/judge.ts';
import { accuse, culpritOf } from './blame.ts';
import { climbLadder } from './ladder.ts';

/** Diagnoses a failure, and starts the node whose fault it is up the ladder. */
export function fail(turn: Turn, node: Instance, report: Report): void {
  const { state } = turn;
  const { output, scores, reads, verdicts } = report;
  const circumstances = { ...report.circumstances, history: historyOf(state, node, report.circumstances?.history) };
  const nodeId = node.spec.id;
  const { input = state.input, needs, item = null, previous = null } = jobOf(state, node);
  const reported = withLack(turn, node, report.failure);
  // Each job has a `needs` of its own, but the outputs in it are shared, and so are read only once.
  const way = wayOf(reported, [input, ...Object.values(needs), item, previous]);
  const culprit = reported.needsPerson ? undefined : culpritOf(state, node, reported);
  const breaker = domainOf(state, node, reported);
  const isOwnFault = !culprit && !hasSuspects(turn, node, reported);
  const failure = countFailure(
    turn,
    node,
    { ...reported, way },
    isOwnFault ? breaker : undefined,
    circumstances.breakers,
  );
  const finding = findingOf(state, node, failure, circumstances, output ?? node.candidate);
  const isUncheckable = flightOf(node)?.type === 'check' && !isRejection(failure) && !failure.blockedOn && !culprit;
  const resume = isUncheckable ? 'gate' : 'action';
  turn.emit('NodeFailed', { nodeId, ...finding, resume, output, scores, reads, knockOnOf: culprit?.spec.id });
  if (failure.kind === 'CHECK_FAILED' && !culprit) observe(turn, node, node.candidate, true);
  if (verdicts) turn.emit('OutputReviewed', { nodeId, verdicts });

  // Only the probe of a parked node runs while its escalation is open.
  if (node.escalationId && !culprit && staysParked(node, failure)) {
    turn.emit('NodeParked', { nodeId, escalationId: node.escalationId });
    watchDeadline(turn, node);
    return;
  }
  closeEscalation(turn, node, { note: 'Its route is back.' });

  if (!culprit) {
    if (node.climb) judgeRepairs(turn, node, node.climb);
    resumeRepair(turn, node);
    return;
  }
  if (breaker) {
    const warning = `${named(nodeId)} failed because of ${named(culprit.spec.id)}, so that was kept off the breaker ${named(breaker.name)}.`;
    turn.warn('BREAKER_CASCADE', nodeId, warning);
  }
  // If the culprit is being repaired already, this node waits for that: it is redone, or climbs once the output is upheld.
  if (culprit.phase.type !== 'Done' || culprit.escalationId) return;
  accuse(turn, culprit, node, failure, circumstances);
  climbLadder(turn, culprit);
}
