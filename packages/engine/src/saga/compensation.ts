import { isRepeatable, isUndoable } from '../graph/method.ts';
import { reach } from '../graph/traverse.ts';
import type { EffectRef } from '../run/events.ts';
import { keyOf } from '../run/job.ts';
import { needsOf } from '../run/run-index.ts';
import type { NodeState, RunState } from '../run/state.ts';
import type { Turn } from '../run/turn.ts';
import { type Effect, standing } from './effect.ts';

const refOf = ({ nodeId, key }: Effect): EffectRef => ({ nodeId, key });

export function isFinishedPivot({ method, status }: Effect): boolean {
  return method.pivot === true && status === 'DONE';
}

export function canUndo(effect: Effect): boolean {
  return isUndoable(effect.method) && !isFinishedPivot(effect);
}

/** The finished pivots among these nodes, and all their ancestors. */
export function protectedBy(state: RunState, nodes: Iterable<NodeState>): Set<string> {
  const pivots = [...nodes].filter((node) => standing(node).some(isFinishedPivot)).map(({ spec }) => spec.id);
  return new Set(reach(pivots, (id) => needsOf(state, id)));
}

/** The effects that running the node now would repeat, or would leave behind under an old key. */
export function inTheWay(node: NodeState): Effect[] {
  const isHarmless = (effect: Effect): boolean =>
    isRepeatable(effect.method) && (effect.key === keyOf(node) || !canUndo(effect));
  return standing(node).filter((effect) => !effect.waived && !isHarmless(effect));
}

/** Has those of these effects undone that can be. */
export function orderUndos(turn: Turn, effects: Effect[]): void {
  const due = effects.filter(
    (effect) => canUndo(effect) && !effect.doomed && !effect.waived && effect.status !== 'STUCK',
  );
  if (due.length > 0) turn.emit('UndosOrdered', { effects: due.map(refOf) });
}

/** Has everything undone that can be and that no pivot protects. Undos that were stuck get another chance. */
export function orderFinalUndos(turn: Turn): void {
  const nodes = [...turn.state.nodes.values()];
  const kept = protectedBy(turn.state, nodes);
  const effects = nodes.flatMap(standing).filter((effect) => canUndo(effect) && !kept.has(effect.nodeId));
  turn.emit('UndosOrdered', { effects: effects.map(refOf), final: true });
}

/** On a person's word, lets these nodes run again although effects of theirs stand that will not be undone. */
export function waiveEffects(turn: Turn, nodes: NodeState[]): void {
  const kept = protectedBy(turn.state, nodes);
  const effects = nodes
    .flatMap(standing)
    .filter((effect) => !effect.waived && (!canUndo(effect) || effect.status === 'STUCK' || kept.has(effect.nodeId)));
  if (effects.length > 0) turn.emit('EffectsWaived', { effects: effects.map(refOf) });
}
