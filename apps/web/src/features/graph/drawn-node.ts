import type { ShownStatus } from '../../words/looks.ts';
import { type GraphNodeData, methodOf } from './definition.ts';
import type { Progress } from './progress.tsx';
import type { Vertex } from './waves.ts';

/** What the canvas shows of a node. */
export interface DrawnNode extends Vertex {
  /** The node that it is drawn inside. */
  parent?: string;
  action: string;
  caption: string;
  condition?: string;
  repeats?: 'item' | 'round';
  progress?: Progress;
  /** Absent in an earlier version of the graph, where today's status would mislead. */
  status?: ShownStatus;
  repair?: 'Added' | 'Repaired';
  /** The needs that a repair gave it. */
  addedNeeds: readonly string[];
  cause?: 'Root cause' | 'Knock-on';
}

export function drawDefinition(node: GraphNodeData): DrawnNode {
  return {
    id: node.id,
    needs: node.needs,
    parent: node.parent ?? undefined,
    action: node.action,
    caption: methodOf(node),
    condition: node.if ?? undefined,
    repeats: node.each ? 'item' : node.maxRounds ? 'round' : undefined,
    addedNeeds: [],
  };
}

export function isTroubled(status?: ShownStatus): boolean {
  return status === 'FAILED' || status === 'STANDING' || status === 'WAITING' || status === 'RETRYING';
}

/** How much a node deserves a look: a root cause first, then other trouble, then a repair. */
export function weightOf({ status, cause, repair, progress }: DrawnNode): number {
  return (
    (isTroubled(status) || progress?.failed ? 4 : 0) +
    (cause === 'Root cause' ? 2 : 0) +
    (repair === 'Repaired' ? 1 : 0)
  );
}
