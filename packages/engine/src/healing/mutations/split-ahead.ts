import type { Instance } from '../../core/instance.ts';
import { jobOf } from '../../core/job.ts';
import type { Turn } from '../../core/turn.ts';
import { leavesEffect } from '../../model/method.ts';
import { GraphEdit } from './graph-edit.ts';
import { graphRefusal } from './graph-guards.ts';
import { canHalve, halve } from './split.ts';

/** Halves a node, or a part of one, that is over its `splitAbove`. Its author asked for that, so it is no repair. */
export function splitAhead(turn: Turn, node: Instance): boolean {
  const { state } = turn;
  const { id, splitAbove } = node.spec;
  if (splitAbove === undefined || !canHalve(node.spec) || turn.isIntercepted?.(id)) return false;
  // To repeat a side effect of an earlier run takes a person's word, which is asked for the node as a whole.
  if (node.prior?.standsIn !== undefined && leavesEffect(node.spec.method)) return false;
  if ((turn.render.splitSize(jobOf(state, node)) ?? 0) <= splitAbove) return false;
  const { changes } = halve(new GraphEdit(state), id);
  if (graphRefusal(state, changes)) return false;
  for (const change of changes) turn.emit('NodeSplit', { nodeId: id, change });
  return true;
}
