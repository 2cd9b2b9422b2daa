import { childrenOf, isDone, nodeOf } from '../core/graph.ts';
import type { Instance } from '../core/instance.ts';
import { requeue } from '../core/invalidate.ts';
import { jobOf, withoutArguments } from '../core/job.ts';
import { isPassedOver, type SkipReason } from '../core/phase.ts';
import type { RunState } from '../core/state.ts';
import type { Turn } from '../core/turn.ts';
import type { Rendered } from '../model/job.ts';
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

function writtenNeedsOf({ needs, addedNeeds = [], parts = [] }: NodeSpec): string[] {
  return needs.filter((id) => !addedNeeds.includes(id) && !parts.includes(id));
}

/** A dropped node counts as having run: its consumers go on with its default, or with null. */
function lacksNeeds(state: RunState, spec: NodeSpec): boolean {
  const { needsAny = [] } = spec;
  const wasSkipped = (id: string): boolean => {
    const { phase } = nodeOf(state, id);
    return phase.type === 'Skipped' && phase.why !== 'dropped';
  };
  const isMissing = (id: string): boolean =>
    wasSkipped(id) && nodeOf(state, id).spec.default === undefined && !needsAny.includes(id);
  return writtenNeedsOf(spec).some(isMissing) || (needsAny.length > 0 && needsAny.every(wasSkipped));
}

function conditionOf({ state, render }: Turn, node: Instance): Rendered<boolean> {
  const { if: condition, dropped } = node.spec;
  if (condition === undefined || dropped) return { value: true };
  return render.condition(condition, withoutArguments(jobOf(state, node)));
}

/** A split outlives a correction that shortens its value. The first part always runs, as the whole node would on an empty value. */
function isEmptyPart({ state, render }: Turn, node: Instance): boolean {
  const { role } = node.spec;
  return role?.type === 'part' && role.cuts.includes(1) && render.splitSize(jobOf(state, node)) === 0;
}

/** Whether a helper of this instance has work to do. Helpers run first, so they look ahead to what it will find. */
function wantsHelp(turn: Turn, node: Instance): boolean {
  const { state } = turn;
  const { spec } = node;
  if (spec.role) return !isEmptyPart(turn, node) && wantsHelp(turn, nodeOf(state, spec.role.of));
  if (node.entered || !writtenNeedsOf(spec).every((id) => isDone(nodeOf(state, id)))) return true;
  if (spec.dropped || lacksNeeds(state, spec)) return false;
  const holds = conditionOf(turn, node);
  return 'value' in holds && holds.value;
}

/** Puts back in line the helpers that it needs and that were skipped on a look ahead that no longer holds. Says whether there were any. */
function recallHelpers(turn: Turn, { spec }: Instance): boolean {
  const isIdle = (need: Instance): boolean => need.origin === 'repair' && isPassedOver(need) && wantsHelp(turn, need);
  const idle = spec.needs.map((id) => nodeOf(turn.state, id)).filter(isIdle);
  for (const helper of idle) requeue(turn, helper);
  return idle.length > 0;
}

/** Whether its needs and its `if` let it run now. If not, it has been skipped, has failed or waits for its helpers. */
export function enter(turn: Turn, node: Instance): boolean {
  const isHelper = node.origin === 'repair';
  if (!isHelper && lacksNeeds(turn.state, node.spec)) {
    skip(turn, node, 'needs');
    return false;
  }
  const holds = isHelper ? wantsHelp(turn, node) : valueOrFail(turn, node, conditionOf(turn, node));
  if (holds === false) skip(turn, node, 'condition');
  return holds === true && !recallHelpers(turn, node);
}
