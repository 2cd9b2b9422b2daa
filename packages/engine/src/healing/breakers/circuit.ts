import type { BreakerState } from '../../model/breaker.ts';
import { canResend, type Failure, type FailureKind, isServiceFault } from '../../model/failure.ts';
import { breakerFingerprint } from '../../model/fingerprint.ts';

/** One breaker's state. The functions here make one transition at most, and return the same object for no change. */
export interface Circuit {
  state: BreakerState;
  consecutiveFailures: number;
  /** Rises with every change of state, so that a result from before one is known to be late. */
  epoch: number;
  changedAt: number;
  reason?: string;
  /** The operator who put it in this state. */
  changedBy?: string;
  /** When an open breaker becomes half-open. Absent if it was forced open. */
  probeAt?: number;
  probeId?: string;
  probeExpiresAt?: number;
  /** The end of a wait that the provider asked for. */
  waitUntil?: number;
  openedBy?: string;
  lastErrorKind?: FailureKind;
  lastError?: string;
  lastErrorAt?: number;
}

export interface CircuitPolicy {
  threshold: number;
  cooldownMs: number;
  /** A probe that is silent for this long counts as failed. */
  probeTimeoutMs: number;
}

/** Ties a result to the state in which its attempt was admitted. */
export interface Ticket {
  epoch: number;
  probeId?: string;
}

export const NEW_CIRCUIT: Circuit = { state: 'CLOSED', consecutiveFailures: 0, epoch: 0, changedAt: 0 };

/** Timers can fire a little early, and a try that has sat out a stated wait must still get through. */
export const TIMER_SLACK_MS = 10;

const NO_PROBE = { probeId: undefined, probeExpiresAt: undefined };

function enter(circuit: Circuit, state: BreakerState, now: number, reason: string): Circuit {
  const cleared = { ...NO_PROBE, probeAt: undefined, changedBy: undefined };
  const mended = state === 'CLOSED' && { consecutiveFailures: 0, openedBy: undefined };
  return { ...circuit, ...cleared, ...mended, state, epoch: circuit.epoch + 1, changedAt: now, reason };
}

function isLate(circuit: Circuit, { epoch, probeId }: Ticket): boolean {
  return circuit.state === 'OPEN' || circuit.probeId !== probeId || (!probeId && circuit.epoch !== epoch);
}

/** Makes the transition that the passing of time has made due, as of the moment when it fell due. */
export function afterTime(circuit: Circuit, now: number, { cooldownMs }: CircuitPolicy): Circuit {
  const { probeAt = Infinity, probeExpiresAt = Infinity } = circuit;
  if (now >= probeAt) return enter(circuit, 'HALF_OPEN', probeAt, 'The cooldown ended.');
  if (now < probeExpiresAt) return circuit;
  return {
    ...enter(circuit, 'OPEN', probeExpiresAt, 'The probe never returned.'),
    consecutiveFailures: circuit.consecutiveFailures + 1,
    probeAt: probeExpiresAt + cooldownMs,
  };
}

/** Gives the probe slot to `probeId` if it is free, or extends that probe's time. */
export function withProbe(circuit: Circuit, probeId: string, now: number, policy: CircuitPolicy): Circuit {
  if (circuit.state !== 'HALF_OPEN' || (circuit.probeId ?? probeId) !== probeId) return circuit;
  return { ...circuit, probeId, probeExpiresAt: now + policy.probeTimeoutMs };
}

export function afterRelease(circuit: Circuit, ticket: Ticket): Circuit {
  return isLate(circuit, ticket) || !ticket.probeId ? circuit : { ...circuit, ...NO_PROBE };
}

export function afterSuccess(circuit: Circuit, ticket: Ticket, now: number): Circuit {
  if (isLate(circuit, ticket)) return circuit;
  if (circuit.state === 'HALF_OPEN') return enter(circuit, 'CLOSED', now, 'The probe succeeded.');
  return circuit.consecutiveFailures === 0 ? circuit : { ...circuit, consecutiveFailures: 0 };
}

/** A stated wait holds back every attempt, and takes the place of the cooldown if this failure opens the breaker. */
export function afterFailure(
  circuit: Circuit,
  ticket: Ticket,
  failure: Failure,
  now: number,
  policy: CircuitPolicy,
): Circuit {
  if (isLate(circuit, ticket)) return circuit;
  const scope = failure.countedAgainst;
  // Faults of the service and of requests never add up: a refused request shows that the service is there.
  const isOtherSort = isServiceFault(scope, failure.kind) !== isServiceFault(scope, circuit.lastErrorKind);
  if (isOtherSort && circuit.consecutiveFailures > 0) {
    const afresh = afterSuccess(circuit, ticket, now);
    return afterFailure(afresh, { epoch: afresh.epoch }, failure, now, policy);
  }
  const waitMs = canResend(failure) ? failure.retryAfterMs : undefined;
  const waitUntil = waitMs === undefined ? undefined : Math.max(now + waitMs, circuit.waitUntil ?? 0);
  const counted: Circuit = {
    ...circuit,
    consecutiveFailures: circuit.consecutiveFailures + 1,
    waitUntil: waitUntil ?? circuit.waitUntil,
    lastErrorKind: failure.kind,
    lastError: failure.message,
    lastErrorAt: now,
  };
  if (circuit.state === 'CLOSED' && counted.consecutiveFailures < policy.threshold) return counted;
  const reason = circuit.state === 'CLOSED' ? `Failures in a row reached ${policy.threshold}.` : 'The probe failed.';
  return {
    ...enter(counted, 'OPEN', now, reason),
    probeAt: waitUntil === undefined ? now + policy.cooldownMs : Math.max(now, waitUntil - TIMER_SLACK_MS),
    openedBy: breakerFingerprint(failure),
  };
}

/** Ends the cooldown early, unless an operator forced the breaker open. */
export function afterReprieve(circuit: Circuit, now: number, reason: string): Circuit {
  return circuit.probeAt === undefined ? circuit : enter(circuit, 'HALF_OPEN', now, reason);
}

export function afterOverride(
  circuit: Circuit,
  state: BreakerState,
  now: number,
  { by, reason }: { by: string; reason: string },
): Circuit {
  return { ...enter(circuit, state, now, reason), changedBy: by, waitUntil: undefined };
}
