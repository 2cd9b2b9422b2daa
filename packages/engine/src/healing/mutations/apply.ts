import { isAgent } from '../../core/conversation.ts';
import { childrenOf, descendantsOf, needsOf, nodeOf } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import { builtOn, hasStarted, invalidate, requeue, withdraw } from '../../core/invalidate.ts';
import type { RunState } from '../../core/state.ts';
import type { Turn } from '../../core/turn.ts';
import type { OpenRepair } from '../../model/records/climb.ts';
import type { GraphChange } from '../../model/records/mutation.ts';
import type { Repair } from '../../model/records/repair.ts';
import { reach } from '../../model/traverse.ts';
import { removeChildren } from '../../steps/children.ts';
import { breakersOf } from '../breakers/path.ts';
import { alteredBy, removedBy, specAfter } from './graph-guards.ts';
import { type Cause, mutate, mutationId } from './log.ts';

/** These nodes, and the helpers that repairs have given them. */
export function withHelpers(state: RunState, ids: string[]): Instance[] {
  const helpers = (id: string): string[] => needsOf(state, id).filter((need) => nodeOf(state, need).spec.role);
  return [...reach(ids, helpers)].map((id) => nodeOf(state, id));
}

/** The parts whose models gave a split node the answer that was rejected. It has only put theirs together. */
export function answeringParts(state: RunState, { spec, output, candidate }: Instance): Instance[] {
  const hasAnswered = output !== undefined || candidate !== undefined;
  const ids = !hasAnswered ? [] : reach(spec.parts ?? [], (id) => nodeOf(state, id).spec.parts ?? []);
  return [...ids]
    .map((id) => nodeOf(state, id))
    .filter((part) => !part.spec.parts && part.spec.method.action.type === 'llm');
}

export function effortOn(state: RunState, ids: string[]): OpenRepair['effort'] {
  return { runs: withHelpers(state, ids).reduce((sum, { runs = 0 }) => sum + runs, 0) };
}

function startedAmong(state: RunState, node: Instance, change: GraphChange): Instance[] {
  return alteredBy(change)
    .flatMap(({ id }) => state.nodes.get(id) ?? [])
    .filter((other) => other !== node && hasStarted(other));
}

/** The other nodes whose work the change makes void. */
export function upsetBy(state: RunState, node: Instance, change: GraphChange): Instance[] {
  return startedAmong(state, node, change).flatMap((other) => [other, ...builtOn(state, other, true)]);
}

/** The turns and calls of an agent that the repair drops or replaces. Any other repair goes on with its conversation. */
export function abandonedBy(state: RunState, node: Instance, { changes }: Repair): Instance[] {
  const { id, method } = node.spec;
  const after = specAfter(changes, id);
  const goesOn =
    !after || (!after.dropped && after.method.skill === method.skill && after.method.action.type === 'agent');
  return isAgent(node) && !goesOn ? descendantsOf(state, node) : [];
}

/** Cancels the work that the change is about to make void. */
export function makeWay(turn: Turn, node: Instance, change: GraphChange): void {
  const removed = removedBy(change).map(({ id }) => nodeOf(turn.state, id));
  withdraw(turn, removed, 'The repair that added this node was undone.');
  for (const other of startedAmong(turn.state, node, change)) invalidate(turn, other, node);
}

/** Makes the changes of a repair that has passed the guards, as one saga. */
export function startRepair(turn: Turn, node: Instance, repair: Repair, cause: Cause): void {
  const { state } = turn;
  const { changes, level, summary, key, covers = [node.spec.id] } = repair;
  const id = mutationId(state);
  const open = {
    id,
    mutationIds: changes.map((_, place) => mutationId(state, place)),
    against: { kind: cause.failure.kind, blockedOn: cause.failure.blockedOn },
    covers,
    provedBy: node.climb?.accuser ?? covers.at(-1) ?? node.spec.id,
    effort: effortOn(state, covers),
  };
  turn.emit('RepairStarted', { nodeId: node.spec.id, repair: open, level, summary, key });
  if (abandonedBy(state, node, repair).length > 0) removeChildren(turn, node, childrenOf(state, node));
  for (const change of changes) {
    makeWay(turn, node, change);
    mutate(turn, node, change, cause, { ...repair, repairId: id });
  }
}

/** Starts a repair, and has the node run again. */
export function applyRepair(turn: Turn, node: Instance, repair: Repair, cause: Cause): void {
  const { state } = turn;
  const { level, delayMs, feedback, covers = [node.spec.id] } = repair;
  startRepair(turn, node, repair, cause);
  for (const part of feedback ? answeringParts(state, node) : []) requeue(turn, part, { feedback });
  const retryAt = delayMs ? turn.now + delayMs : undefined;
  requeue(turn, node, {
    retryAt,
    feedback,
    forced: level === 5 || undefined,
  });
  if (level === 4) {
    const breakers = covers.flatMap((covered) => Object.values(breakersOf(state, nodeOf(state, covered))));
    turn.order({
      type: 'halfOpen',
      breakers: breakers.filter((breaker) => breaker !== undefined),
      reason: 'A repair changed the graph around it.',
    });
  }
}
