import type { Trial } from './lesson.ts';
import type { GraphChange, Level, Strategy } from './mutation.ts';
import type { Patch } from './patch.ts';

/** A proposal to get one node past one failure. Its changes are applied as one saga. */
export interface Repair {
  level: Level;
  strategy: Strategy;
  /** Tells it from the other repairs of its node, so that none is tried twice. Absent for retries, which are counted. */
  key?: string;
  summary: string;
  changes: GraphChange[];
  /** As a multiple of one run of the nodes that it repairs. */
  expectedCost: number;
  /** `rule` if absent. */
  proposedBy?: string;
  decisionId?: string;
  /** The same repair in a form that can be remembered. */
  patch?: Patch;
  /** The nodes whose work it repairs, if more than the failed one, in order. The last one's success proves it right. */
  covers?: string[];
  delayMs?: number;
  feedback?: string;
  /** Joins the diagnosis's evidence in the log. */
  evidence?: string[];
  /** Absent if a person made it, or it repairs a helper. */
  trial?: Trial;
}
