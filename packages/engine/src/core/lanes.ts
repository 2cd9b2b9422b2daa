// Which instances can have a turn, in what order, and what each is held up by.

import { ownerIdOf } from '../model/ids.ts';
import { definitionOf, isSmallPart, lineOf, nodeOf, spendsMoney } from './graph.ts';
import type { Instance } from './instance.ts';
import { resumeOf, waitOf } from './phase.ts';
import { childrenIn } from './run-index.ts';
import type { RunState } from './state.ts';

/** A class of ready instances that the same limits hold back, so that if its first cannot start, none can. Higher ranks go first. */
export interface ReadyLane {
  name: string;
  rank: number;
}

/** It is ready, or all that runs inside it has settled. */
export function canHaveTurn({ index }: RunState, node: Instance): boolean {
  if (node.removed || node.unwanted) return false;
  return (
    node.phase.type === 'Ready' || (waitOf(node)?.type === 'children' && !index.children.get(node.spec.id)?.unsettled)
  );
}

/** The items that it is or runs in whose `each` has a `concurrency`, innermost first. */
function limitedItemsOf(state: RunState, node: Instance): { id: string; each: string; limit: number }[] {
  if (node.parent === undefined) return [];
  const items = [];
  for (const { spec, origin, parent = '' } of lineOf(state, node.spec.id)) {
    const action = origin === 'item' ? nodeOf(state, parent).spec.method.action : undefined;
    if (action?.type === 'each' && action.concurrency)
      items.push({ id: spec.id, each: parent, limit: action.concurrency });
  }
  return items;
}

/** An item holds a place while anything in it is in flight or waits for a time or an event, but not for a person. */
export function countBusy(state: RunState, node: Instance, sign: 1 | -1): void {
  for (const { id, each } of limitedItemsOf(state, node)) {
    const { busy } = childrenIn(state, each);
    const count = (busy.get(id) ?? 0) + sign;
    if (count > 0) busy.set(id, count);
    else busy.delete(id);
  }
}

/** Nothing starts inside a node whose own needs have come under suspicion since, or in an item that has no place. */
export function hasPlace(state: RunState, node: Instance): boolean {
  if (node.parent === undefined) return true;
  if ([...lineOf(state, node.parent)].some(({ spec }) => state.index.unmet.get(spec.id))) return false;
  return limitedItemsOf(state, node).every(({ id, each, limit }) => {
    const { busy } = childrenIn(state, each);
    return busy.has(id) || busy.size < limit;
  });
}

/** Deeper work goes first, so that items which have begun are finished before others begin. */
export function laneOf(state: RunState, node: Instance): ReadyLane {
  const { spec, origin, parent, phase } = node;
  const name = `${+spendsMoney(spec)}${+isSmallPart(spec)}${+(resumeOf(node) === 'ladder')}${spec.method.snapshot ?? ''}`;
  if (parent === undefined) return { name, rank: 0 };
  const isFresh = origin === 'item' && phase.type === 'Ready' && phase.resume === 'action' && !node.entered;
  const place = isFresh || origin === 'child' ? parent : ownerIdOf(spec.id);
  const rank = 2 * definitionOf(state, spec.id).depth + (isFresh ? 0 : 1);
  return { name: `${rank} ${place} ${name}`, rank };
}
