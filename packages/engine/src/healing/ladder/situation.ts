import type { Instance } from '../../core/instance.ts';
import type { RunState } from '../../core/state.ts';
import type { Climb } from '../../model/records/climb.ts';
import type { Repair } from '../../model/records/repair.ts';

/** A failed node, as the levels of the ladder see it. */
export interface Situation {
  state: RunState;
  node: Instance;
  climb: Climb;
  /** From 0 to 1, for jitter. */
  random: number;
}

/** A repair, or a question to models that must be answered before the climb goes on. */
export type Move = Repair | { ask: 'review' | 'plan' };

/** A level offers its moves, best first, and ends by saying why it has no other. */
export type Offers = Generator<Move, string>;
