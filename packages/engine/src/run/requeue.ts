import { closeEscalation } from '../escalations/close.ts';
import { reach } from '../graph/traverse.ts';
import { inTheWay, orderUndos } from '../saga/compensation.ts';
import { standing } from '../saga/effect.ts';
import { named } from '../words.ts';
import type { NodeEvents } from './events.ts';
import { consumersOf, nodeOf } from './run-index.ts';
import type { NodeState, RunState } from './state.ts';
import type { Turn } from './turn.ts';

export function hasStarted(node: NodeState): boolean {
  return node.status !== 'PENDING' || node.tries > 0 || node.next !== undefined;
}

/** The nodes that have started on the node's output, or on anything computed from it. */
export function builtOn(state: RunState, { spec }: NodeState): NodeState[] {
  const readers = (id: string): Iterable<string> =>
    nodeOf(state, id).output === undefined ? [] : consumersOf(state, id);
  return [...reach([spec.id], readers)]
    .slice(1)
    .map((id) => nodeOf(state, id))
    .filter(hasStarted);
}

/** Ends what is in flight. An undoable action is given time to finish, as its undo may need its output. */
export function interrupt(turn: Turn, node: NodeState): void {
  if (!node.flight || node.flight.stale) return;
  const patient = standing(node).some(({ status, job }) => status === 'RUNNING' && job);
  turn.emit('NodeInterrupted', { nodeId: node.spec.id });
  turn.order({ type: 'interrupt', nodeId: node.spec.id, patient });
}

/** Calls off the work of these nodes, and has what they did undone. */
export function withdraw(turn: Turn, nodes: NodeState[], note: string): void {
  for (const node of nodes) {
    closeEscalation(turn, node, { note });
    interrupt(turn, node);
  }
  orderUndos(turn, nodes.flatMap(standing));
}

/** Has these nodes undone and redone, because of a change at that one. */
export function invalidate(turn: Turn, nodes: NodeState[], { spec: { id: because } }: NodeState): void {
  withdraw(turn, nodes, `Its work is being redone, because of ${named(because)}.`);
  for (const { spec } of nodes) turn.emit('NodeInvalidated', { nodeId: spec.id, because });
}

/** Has the node run again. If it has given an output, whatever was built on that is undone and redone too. */
export function requeue(turn: Turn, node: NodeState, terms: NodeEvents['NodeQueued'] = {}): void {
  const nodeId = node.spec.id;
  invalidate(turn, builtOn(turn.state, node), node);
  interrupt(turn, node);
  turn.emit('NodeQueued', { nodeId, ...terms });
  if (node.next !== 'check') orderUndos(turn, inTheWay(node));
  if (terms.retryAt !== undefined) turn.order({ type: 'wake', nodeId, at: terms.retryAt });
}
