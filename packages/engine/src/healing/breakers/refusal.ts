import type { BreakerRef, BreakerScope } from '../../model/breaker.ts';
import { type Failure, isServiceFault } from '../../model/failure.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { type Circuit, TIMER_SLACK_MS } from './circuit.ts';

interface Obstacle {
  why: string;
  retryAfterMs?: number;
  switchedOff?: boolean;
}

function obstacleOf(circuit: Circuit, now: number): Obstacle | undefined {
  const { state, probeAt, waitUntil = 0 } = circuit;
  const cause = circuit.lastError ? `: ${circuit.lastError}` : '.';
  if (state === 'OPEN') {
    if (probeAt === undefined)
      return { why: `was switched off by ${circuit.changedBy}: ${circuit.reason}`, switchedOff: true };
    const isWait = circuit.lastErrorKind === 'RATE_LIMIT' || waitUntil >= probeAt;
    return { why: `has an open breaker${cause}`, ...(isWait && { retryAfterMs: Math.max(waitUntil, probeAt) - now }) };
  }
  if (now < waitUntil - TIMER_SLACK_MS) return { why: `asked for a wait${cause}`, retryAfterMs: waitUntil - now };
  return circuit.probeId ? { why: `is being probed${cause}` } : undefined;
}

export function admits(circuit: Circuit, now: number): boolean {
  return obstacleOf(circuit, now) === undefined;
}

/** Whether only the runs' own requests or outputs opened it. It then changes the order of repairs, and refuses nothing. */
export function isAdvisory(circuit: Pick<Circuit, 'changedBy' | 'lastErrorKind'>, scope: BreakerScope): boolean {
  return !circuit.changedBy && !isServiceFault(scope, circuit.lastErrorKind);
}

/** Why an attempt may not be made now, if it may not. Only a wait, as against an outage, has `retryAfterMs`. */
export function breakerRefusalOf(circuit: Circuit, { id, scope, name }: BreakerRef, now: number): Failure | undefined {
  const obstacle = obstacleOf(circuit, now);
  if (!obstacle || isAdvisory(circuit, scope)) return undefined;
  const { why, ...rest } = obstacle;
  const message = `The ${scope.toLowerCase()} ${name} ${why}`;
  const openedBy = circuit.openedBy ?? fingerprint(id);
  return { kind: 'CIRCUIT_OPEN', message, didNothing: true, breakerId: id, openedBy, ...rest };
}
