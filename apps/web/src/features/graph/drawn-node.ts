import type { Enum } from '../../api/graphql.ts';
import type { Vertex } from './waves.ts';

/** What the canvas shows of a node. */
export interface DrawnNode extends Vertex {
  caption: string;
  /** Absent in an earlier version of the graph, where today's status would mislead. */
  status?: Enum<'NodeStatus'>;
  repair?: 'Added' | 'Repaired';
  /** The needs that a repair gave it. */
  addedNeeds: readonly string[];
  cause?: 'Root cause' | 'Knock-on';
}

export function isTroubled(status?: Enum<'NodeStatus'>): boolean {
  return status === 'FAILED' || status === 'WAITING' || status === 'RETRYING';
}
