// An agent is drawn as one box. Its turns and calls are read in its conversation.
import { plural } from '../../lib/format.ts';
import { type DrawnNode, weightOf } from '../graph/drawn-node.ts';
import { pathTo } from '../graph/nest.ts';

interface Folded {
  nodes: DrawnNode[];
  /** The agent that stands for each node that is not drawn. */
  boxes: Map<string, string>;
}

export function foldAgents(nodes: readonly DrawnNode[]): Folded {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const boxes = new Map<string, string>();
  const worst = new Map<string, DrawnNode>();
  for (const node of nodes) {
    const agent = pathTo(byId, node.id).findLast(({ action }) => action === 'turn')?.parent;
    if (agent === undefined) continue;
    boxes.set(node.id, agent);
    if (weightOf(node) >= weightOf(worst.get(agent) ?? node)) worst.set(agent, node);
  }
  const boxOf = (node: DrawnNode): DrawnNode => {
    const inner = worst.get(node.id);
    if (!inner) return node;
    const { progress, caption, status, cause, repair } = node;
    return {
      ...node,
      progress: undefined,
      caption: progress ? `${caption} · ${plural(progress.total, 'turn')}` : caption,
      status: status === 'RUNNING' && inner.status === 'RETRYING' ? 'RETRYING' : status,
      cause: cause ?? inner.cause,
      repair: repair ?? (inner.repair && 'Repaired'),
    };
  };
  return { nodes: nodes.filter(({ id }) => !boxes.has(id)).map(boxOf), boxes };
}
