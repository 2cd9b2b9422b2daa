import type { EffectRef } from '../core/events.ts';
import { childrenOf, formerChildrenOf, isDone, prerequisitesOf, sourcesOf } from '../core/graph.ts';
import type { Instance } from '../core/instance.ts';
import { keyOf } from '../core/job.ts';
import type { RunState } from '../core/state.ts';
import type { Turn } from '../core/turn.ts';
import { isRepeatable, isReversible, isUndoable } from '../model/method.ts';
import { type Effect, standingEffects } from '../model/records/effect.ts';
import { reach } from '../model/traverse.ts';

const refOf = ({ nodeId, key }: Effect): EffectRef => ({ nodeId, key });

export function isFinishedPivot({ method, status }: Effect): boolean {
  return method.pivot === true && status === 'DONE';
}

export function canUndo(effect: Effect): boolean {
  return isUndoable(effect.method) && !isFinishedPivot(effect);
}

/** Whether it, or anything that is or was inside it, may have done what can be neither undone nor repeated. */
export function hasLastingEffect(state: RunState, node: Instance): boolean {
  const lasts = ({ status, method }: Effect): boolean =>
    status === 'STUCK' || method.pivot === true || !(isReversible(method) || isRepeatable(method));
  return (
    standingEffects(node).some(lasts) ||
    [...childrenOf(state, node), ...formerChildrenOf(state, node)].some((child) => hasLastingEffect(state, child))
  );
}

/** What an instance was built on. A parent's output is built on all inside it, but a child is not built on its siblings. */
function dependenciesOf(state: RunState, id: string): string[] {
  return isDone(state.nodes.get(id)) ? prerequisitesOf(state, id) : sourcesOf(state, id);
}

/** The finished pivots among these nodes, and all their ancestors. */
export function protectedBy(state: RunState, nodes: Iterable<Instance>): Set<string> {
  const pivots = [...nodes].filter((node) => standingEffects(node).some(isFinishedPivot)).map(({ spec }) => spec.id);
  return new Set(reach(pivots, (id) => dependenciesOf(state, id)));
}

/** The effects that running the node now would repeat, or would leave behind under an old key. */
function inTheWay(node: Instance): Effect[] {
  const isHarmless = (effect: Effect): boolean =>
    isRepeatable(effect.method) && (effect.key === keyOf(node) || !canUndo(effect));
  return standingEffects(node).filter((effect) => !effect.waived && !isHarmless(effect));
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
  const effects = nodes.flatMap(standingEffects).filter((effect) => canUndo(effect) && !kept.has(effect.nodeId));
  turn.emit('UndosOrdered', { effects: effects.map(refOf), final: true });
}

/** On a person's word, lets these nodes run again although effects of theirs stand that will not be undone. */
export function waiveEffects(turn: Turn, nodes: Instance[]): void {
  const kept = protectedBy(turn.state, nodes);
  const effects = nodes
    .flatMap(standingEffects)
    .filter((effect) => !effect.waived && (!canUndo(effect) || effect.status === 'STUCK' || kept.has(effect.nodeId)));
  if (effects.length > 0) turn.emit('EffectsWaived', { effects: effects.map(refOf) });
}

export function clearWay(turn: Turn, node: Instance): 'clear' | 'undoing' | 'blocked' {
  if (!node.effects) return 'clear';
  const effects = inTheWay(node);
  orderUndos(turn, effects);
  if (effects.some(({ doomed }) => doomed)) return 'undoing';
  return effects.length > 0 ? 'blocked' : 'clear';
}
