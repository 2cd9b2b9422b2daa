import type { Job } from '../job.ts';
import type { Json } from '../json.ts';
import type { Method } from '../workflow.ts';

/**
 * - `RUNNING`: its action is in flight.
 * - `DONE`: it happened.
 * - `UNKNOWN`: its action failed, and may have done any part of its work.
 * - `UNDONE`: its undo ran.
 * - `STUCK`: its undo keeps failing.
 */
export type EffectStatus = 'RUNNING' | 'DONE' | 'UNKNOWN' | 'UNDONE' | 'STUCK';

/** A side effect, registered before its action runs. One that is known not to have happened is removed. */
export interface Effect {
  nodeId: string;
  /** The work's key, from which the idempotency key is made. */
  key: string;
  method: Method;
  status: EffectStatus;
  /** Its place among the run's effects, by when each ended. Undos run from the highest down. */
  order: number;
  /** What its undo is run with. Only an undoable effect has it. */
  job?: Job;
  output?: Json;
  /** Its undo is due. */
  doomed?: boolean;
  undoFailures?: number;
  /** A person chose to run the node again although this stands. */
  waived?: boolean;
  /** Its outcome is unknown, and its node was completed all the same. It counts as having happened from then on. */
  assumed?: boolean;
}

/** What an abort would do about one side effect that stands, or did about it. */
export interface EffectReport {
  nodeId: string;
  status: EffectStatus;
  undoable: boolean;
  /** A sentence. */
  summary: string;
}

export function byOrder(a: Effect, b: Effect): number {
  return a.order - b.order;
}

/** The effects that may have happened and have not been undone. */
export function standingEffects(node: { effects?: Effect[] }): Effect[] {
  return node.effects?.filter(({ status }) => status !== 'UNDONE') ?? [];
}
