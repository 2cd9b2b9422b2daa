import type { Escalation, Flight, Phase, Resume } from '@reweave/engine';
import type { OldNode } from './shapes.ts';

const RESUMES: Record<NonNullable<OldNode['next']>, Resume> = { check: 'gate', reuse: 'gate', climb: 'ladder' };

interface Situation {
  escalation?: Escalation;
  isAborted: boolean;
  now: number;
}

/** A preview had no effect, so it is simply made again. */
export function commandOf({ flight }: OldNode): Flight | undefined {
  return flight && flight.type !== 'preview' ? { type: flight.type, after: flight.after } : undefined;
}

function inFlight({ spec }: OldNode, flight: Flight, now: number): Phase {
  if (flight.type !== 'perform') return { type: flight.type === 'plan' ? 'Running' : 'Gating', flight };
  if (spec.method.action.type !== 'worker') return { type: 'Running', flight };
  // In format 1 a task's deadline started again with each owner.
  const timeoutMs = spec.timeoutMs ?? spec.method.timeoutMs;
  const until = timeoutMs === undefined ? undefined : now + timeoutMs;
  return { type: 'Waiting', on: { type: 'task', flight, until }, resume: 'action' };
}

/** The one phase that a node's status, flight, timer and escalation come to. */
export function phaseOf(node: OldNode, { escalation, isAborted, now }: Situation): Phase {
  const { status, retryAt, attempts } = node;
  const resume = node.next ? RESUMES[node.next] : 'action';
  const flight = commandOf(node);
  if (flight && !node.flight?.stale) return inFlight(node, flight, now);
  if (status === 'SKIPPED') return { type: 'Skipped', why: 'dropped' };
  if (status === 'COMPLETED' || (status === 'COMPENSATED' && node.output !== undefined)) return { type: 'Done' };
  if (status === 'FAILED' || status === 'COMPENSATED') {
    const interrupted = (isAborted && (!node.climb || flight !== undefined)) || undefined;
    return { type: 'Failed', resume, causedBy: node.knockOnOf, interrupted };
  }
  if (status === 'WAITING' && escalation) {
    const type = escalation.parkedOn ? 'breaker' : 'person';
    return { type: 'Waiting', on: { type, escalationId: escalation.id }, resume };
  }
  if (retryAt === undefined) return { type: 'Blocked', resume };
  const since = attempts.at(-1)?.finishedAt ?? retryAt;
  return { type: 'Waiting', on: { type: 'timer', since, until: retryAt }, resume };
}
