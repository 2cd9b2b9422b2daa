import type { Instance } from '../../words/looks.ts';
import type { Vertex } from './waves.ts';

/** What the canvas shows of a node. */
export interface DrawnNode extends Vertex {
  caption: string;
  /** Absent in an earlier version of the graph, where today's status would mislead. */
  status?: Instance;
  repair?: 'Added' | 'Repaired';
  /** The needs that a repair gave it. */
  addedNeeds: readonly string[];
  cause?: 'Root cause' | 'Knock-on';
}

export function isTroubled(status?: Instance): boolean {
  return status === 'FAILED' || status === 'STANDING' || status === 'WAITING' || status === 'RETRYING';
}

/** How much a node deserves a look: a root cause first, then other trouble, then a repair. */
export function weightOf({ status, cause, repair }: DrawnNode): number {
  return (isTroubled(status) ? 4 : 0) + (cause === 'Root cause' ? 2 : 0) + (repair === 'Repaired' ? 1 : 0);
}
