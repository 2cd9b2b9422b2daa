// What `each`, `repeat` and groups have in common.
import type { NodeEvents } from '../core/events.ts';
import { childrenOf, descendantsOf } from '../core/graph.ts';
import type { Instance } from '../core/instance.ts';
import { withdraw } from '../core/invalidate.ts';
import { isDormant } from '../core/phase.ts';
import type { Turn } from '../core/turn.ts';
import { hasChildren } from '../model/action.ts';
import { named } from '../model/words.ts';

/** Has the instance wait for these children. It fails instead if they would take the run past its limit. */
export function openChildren(turn: Turn, node: Instance, opened: NodeEvents['ChildrenOpened']): void {
  const { nodes, index, workflow } = turn.state;
  const { maxNodes } = workflow.policy;
  const growth = opened.children.filter(({ id }) => nodes.get(id)?.removed ?? !nodes.has(id)).length;
  if (index.counts.nodes + growth <= maxNodes) {
    turn.emit('ChildrenOpened', { nodeId: node.spec.id, ...opened });
    return;
  }
  const message = `With ${growth} more steps, the run would be over the limit of ${maxNodes} (the setting limits.nodes).`;
  turn.rules.failed(turn, node, { failure: { kind: 'INVALID_REQUEST', message, didNothing: true, needsPerson: true } });
}

/** Takes children out of the graph, and has what they did undone. */
export function removeChildren(turn: Turn, { spec }: Instance, children: Instance[]): void {
  if (children.length === 0) return;
  const all = children.flatMap((child) => [child, ...descendantsOf(turn.state, child)]);
  withdraw(turn, all, `${named(spec.id)} no longer has this step.`);
  turn.emit('ChildrenRemoved', { nodeId: spec.id, ids: children.map((child) => child.spec.id) });
}

/** Those from before a correction that it has not opened again no longer apply. */
export function removeDormantChildren(turn: Turn, node: Instance): void {
  if (hasChildren(node.spec.method.action)) removeChildren(turn, node, childrenOf(turn.state, node).filter(isDormant));
}

/** The place among the instance's prior children of the one with this name. */
export function priorNamed({ prior }: Instance, name: string): number | undefined {
  const place = prior?.children?.findIndex((child) => child.name === name) ?? -1;
  return place < 0 ? undefined : place;
}
