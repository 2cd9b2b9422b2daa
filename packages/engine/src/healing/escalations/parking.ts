// A node whose routes are down is parked: it waits under an escalation, and goes on by itself once a probe succeeds.
import { lineOf } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import { resumeOf } from '../../core/phase.ts';
import type { RunState } from '../../core/state.ts';
import type { Turn } from '../../core/turn.ts';
import { type Failure, isOutage, isServiceDown } from '../../model/failure.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { definitionIdOf } from '../../model/ids.ts';
import type { Escalation, Outwait } from '../../model/records/escalation.ts';
import { ownObstacle } from '../ladder/guards.ts';

const DEFAULT_OUTWAIT_MS = 120_000;

/** Whether the step's own service is down, or its breaker is open because it was. */
function findsServiceDown({ spec }: Instance, failure: Failure): boolean {
  const { type } = spec.method.action;
  const isRefused = failure.kind === 'CIRCUIT_OPEN' && !failure.switchedOff && (type === 'http' || type === 'mcp');
  return isRefused || isServiceDown(failure);
}

/** Whether another try can repeat no side effect: it runs only the check, or nothing of the action stands in the way. */
export function isSafeToRetry(node: Instance): boolean {
  return resumeOf(node) === 'gate' || !ownObstacle(node);
}

function canBeParked(state: RunState, node: Instance, failure: Failure): boolean {
  return isOutage(failure) && isSafeToRetry(node) && state.workflow.repair !== 'off' && !failure.needsPerson;
}

/** The `retry.for` of the node, or of the nearest that it runs in. */
function declaredMs(state: RunState, { spec }: Instance): number | undefined {
  return [...lineOf(state, spec.id)].find((outer) => outer.spec.outwaitMs !== undefined)?.spec.outwaitMs;
}

/** A stated wait comes first. One that is longer than the node would wait anyway is not waited for in silence. */
function outwaitMsOf(state: RunState, node: Instance, failure: Failure): number {
  const forMs = declaredMs(state, node) ?? (findsServiceDown(node, failure) ? DEFAULT_OUTWAIT_MS : 0);
  const { retryAfterMs = 0 } = failure;
  const isTooLong = retryAfterMs > Math.max(forMs, state.workflow.policy.retry.maxWaitMs);
  return forMs === 0 || isTooLong || node.climb?.outwaited ? 0 : retryAfterMs + forMs;
}

/** Whether it has yet to sit out a `retry.for` that it declares. Until then neither it nor a node around it is dropped. */
export function mustOutwait(state: RunState, node: Instance): boolean {
  const failure = node.climb?.failure;
  if (!failure || declaredMs(state, node) === undefined) return false;
  return canBeParked(state, node, failure) && outwaitMsOf(state, node, failure) > 0;
}

function outwaitOf({ state, now }: Turn, node: Instance, failure: Failure): Outwait | undefined {
  const ms = outwaitMsOf(state, node, failure);
  const goesOn = node.origin === 'toolCall' || [...lineOf(state, node.spec.id)].some(({ spec }) => spec.optional);
  const takesDefault = mustOutwait(state, node) && goesOn;
  return ms > 0 ? { until: now + ms, takesDefault: takesDefault || undefined } : undefined;
}

/** The breakers that it is parked on, and the incident that it shares with all that wait for the same. */
function routesOf(state: RunState, node: Instance, failure: Failure): Partial<Escalation> | undefined {
  const failures = failure.causes?.map((cause) => cause.failure) ?? [failure];
  const parkedOn = [...new Set(failures.flatMap(({ breakerId }) => breakerId ?? []))].sort();
  if (findsServiceDown(node, failure)) {
    // No breaker knows of a host that the run's own data named, nor of a check's or a helper's service.
    const step = [state.workflow.name, definitionIdOf(node.spec.id), failure.ownHost ?? ''];
    if (failure.ownHost || parkedOn.length === 0) return { parkedOn: [], incidentId: fingerprint(...step) };
  } else if (parkedOn.length === 0) return undefined;
  else if (!failure.causes) return { parkedOn };
  return { parkedOn, incidentId: fingerprint(...parkedOn) };
}

/** What makes the node's escalation that of a parked node, if it can be parked. A person's time starts once they are told. */
export function parkingOf(turn: Turn, node: Instance, failure: Failure): Partial<Escalation> {
  const { state, now } = turn;
  const routes = canBeParked(state, node, failure) && routesOf(state, node, failure);
  if (!routes) return {};
  const outwait = outwaitOf(turn, node, failure);
  const deadline = outwait && {
    deadlineAt: outwait.until + (outwait.takesDefault ? 0 : state.workflow.escalation.timeoutMs),
  };
  return { ...routes, ...deadline, outwait, probeAfter: probeAfter(failure, now) };
}

/** The end of a wait that the step's service stated. A provider's is kept by its breaker. */
export function probeAfter(failure: Failure, now: number): number | undefined {
  return isServiceDown(failure) && failure.retryAfterMs !== undefined ? now + failure.retryAfterMs : undefined;
}

/** Whether the failure is that of a probe which has not found the route back. One that got no answer has not. */
export function staysParked(node: Instance, failure: Failure): boolean {
  const isUnanswered = failure.kind === 'OUTCOME_UNKNOWN' && !failure.needsPerson;
  return isSafeToRetry(node) && (isOutage(failure) || isUnanswered);
}
