import { childrenOf, nodeOf } from '../core/graph.ts';
import type { Instance } from '../core/instance.ts';
import { jobOf, withoutArguments } from '../core/job.ts';
import type { SkipReason } from '../core/phase.ts';
import type { RunState } from '../core/state.ts';
import type { Turn } from '../core/turn.ts';
import { named } from '../model/words.ts';
import type { NodeSpec } from '../model/workflow.ts';
import { removeChildren } from './children.ts';
import { valueOrFail } from './kind.ts';

export function skip(turn: Turn, node: Instance, why: SkipReason, error?: string): void {
  const nodeId = node.spec.id;
  removeChildren(turn, node, childrenOf(turn.state, node));
  // What it kept from before a correction no longer applies.
  if (node.prior?.isOwn && !node.compared) {
    turn.emit('WorkCompared', { nodeId, keeps: 'nothing' });
    turn.rules.undo(turn, [node]);
  }
  turn.emit('NodeSkipped', { nodeId, why, error });
  if (why === 'dropped')
    turn.warn('DEGRADED', nodeId, `The optional node ${named(nodeId)} was dropped, and its default was used.`);
  turn.rules.settled(turn, node, false);
}

/** A dropped node counts as having run: its consumers go on with its default, or with null. */
function lacksNeeds(state: RunState, { needs, needsAny = [], addedNeeds = [] }: NodeSpec): boolean {
  const wasSkipped = (id: string): boolean => {
    const { phase } = nodeOf(state, id);
    return phase.type === 'Skipped' && phase.why !== 'dropped';
  };
  const isMissing = (id: string): boolean =>
    wasSkipped(id) &&
    nodeOf(state, id).spec.default === undefined &&
    !needsAny.includes(id) &&
    !addedNeeds.includes(id);
  return needs.some(isMissing) || (needsAny.length > 0 && needsAny.every(wasSkipped));
}

/** Whether its needs and its `if` let it run. If not, it has been skipped or has failed. A helper follows its owner. */
export function enter(turn: Turn, node: Instance): boolean {
  const { state } = turn;
  const { spec } = node;
  if (node.origin === 'repair') return true;
  if (lacksNeeds(state, spec)) {
    skip(turn, node, 'needs');
    return false;
  }
  if (spec.if === undefined || spec.dropped) return true;
  const holds = valueOrFail(turn, node, turn.render.condition(spec.if, withoutArguments(jobOf(state, node))));
  if (holds === false) skip(turn, node, 'condition');
  return holds === true;
}
