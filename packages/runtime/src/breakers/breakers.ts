import type { BreakerRef, BreakerState, Failure } from '@reweave/engine';

/** Leave to make one attempt. Exactly one of its methods is called, once. */
export interface Permit {
  succeed(): void;
  /** Counts against the one breaker that `failure.breakerId` names, and frees the probe slots of the others. */
  fail(failure: Failure): void;
  /** The attempt says nothing about any of them. */
  release(): void;
}

/**
 * A refusal is a `CIRCUIT_OPEN` failure with `didNothing`, `breakerId`, `openedBy` and, for a wait, `retryAfterMs`.
 * If all that stands in the way is a probe in flight, `probeEnded` tells when to ask again.
 */
export type Admission = { permit: Permit } | { refusal: Failure; probeEnded?(signal: AbortSignal): Promise<void> };

/** A tenant's breakers, shared by every process on its store. One that has never failed costs no row and no query. */
export interface Breakers {
  /** As this process last saw it. An open breaker whose cooldown has passed reads `HALF_OPEN`. */
  stateOf(id: string): BreakerState;
  /** Whether `admit` would let an attempt through now, as far as this process knows. */
  isAvailable(id: string): boolean;
  /** Admits one attempt past all of these breakers or none, taking the probe slot of each that is half-open. */
  admit(refs: BreakerRef[]): Promise<Admission>;
  /** Moves those that are open to half-open, unless an operator forced them open. */
  halfOpen(refs: BreakerRef[], reason: string): Promise<void>;
  /** An operator's override. One that is forced open stays open until it is set again. An id must have a row. */
  set(breaker: string | BreakerRef, state: BreakerState, change: { by: string; reason: string }): Promise<void>;
  /** Stores what is pending, and stops its timers. */
  close(): Promise<void>;
}
