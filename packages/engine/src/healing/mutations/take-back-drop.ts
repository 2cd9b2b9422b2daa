import type { Instance } from '../../core/instance.ts';
import type { RunState } from '../../core/state.ts';
import type { Turn } from '../../core/turn.ts';
import { isDeepEqual } from '../../model/equal.ts';
import type { Mutation } from '../../model/records/mutation.ts';
import { named } from '../../model/words.ts';
import { hasLastingEffect } from '../../saga/compensation.ts';
import { withHelpers } from './apply.ts';
import { dismissRepair } from './judge.ts';
import { mutate } from './log.ts';

/** Until it is invalidated, a node that was dropped for its own failure has been entered, or that failure is current. */
function isFresh({ entered, climb }: Instance): boolean {
  return !entered && !climb?.isCurrent;
}

/**
 * A person's skip stands, and so does the drop of a node whose try may have had an effect that another would repeat.
 * Neither passes to another item.
 */
function stands(state: RunState, { spec, hasNewItem }: Instance, { decisionId = '' }: Mutation): boolean {
  if (hasNewItem) return false;
  return state.escalations.has(decisionId) || withHelpers(state, [spec.id]).some((one) => hasLastingEffect(state, one));
}

/** Gives a dropped node another chance if it is being redone, and says whether it did. */
export function takeBackDrop(turn: Turn, node: Instance): boolean {
  const { state } = turn;
  if (!node.spec.dropped || !isFresh(node)) return false;
  const { dropped: _, ...spec } = node.spec;
  const drop = state.mutations.get(state.index.drops.get(spec.id) ?? '');
  if (drop?.nodeId !== spec.id || stands(state, node, drop)) return false;
  const summary = `Brought back the optional node ${named(spec.id)}, as what it was built on has been redone.`;
  const { id: undoes, level, repairId } = drop;
  // A change made since the drop stays, and then this is no exact inverse.
  const link = isDeepEqual(drop.before, [spec]) ? { repairId, undoes } : {};
  const terms = { level, strategy: 'UNDO', expectedCost: 0, ...link } as const;
  mutate(turn, node, { type: 'ADD_NODE', summary, before: [node.spec], after: [spec] }, drop, terms);
  const open = node.climb?.open.find(({ id }) => id === repairId);
  if (open) dismissRepair(turn, node, open);
  return true;
}
