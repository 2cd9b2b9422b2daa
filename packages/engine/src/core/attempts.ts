import type { Attempt } from '../model/records/attempt.ts';
import type { Instance } from './instance.ts';

/** A parked node is probed for as long as an outage lasts, and its row is rewritten each time. */
const KEPT_ATTEMPTS = 100;

export function attemptCount(node: Instance): number {
  return node.attempts.at(-1)?.number ?? 0;
}

export function addAttempt(node: Instance, attempt: Omit<Attempt, 'number'>): void {
  node.attempts.push({ number: attemptCount(node) + 1, ...attempt });
  if (node.attempts.length > KEPT_ATTEMPTS) node.attempts.shift();
}

/** The attempt that the node's latest result came from. After a hedge, that need not be the last to have started. */
export function lastAction({ attempts, answeredBy }: Instance): Attempt | undefined {
  return attempts.findLast(({ number, purpose, abandoned }) =>
    answeredBy === undefined ? purpose === 'ACTION' && !abandoned : number === answeredBy,
  );
}
