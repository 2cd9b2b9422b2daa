import { reach } from '../graph/traverse.ts';
import type { OpenRepair } from '../ladder/climb.ts';
import type { Repair } from '../ladder/repair.ts';
import { breakersOf } from '../run/breaker-path.ts';
import { timeLeftMs } from '../run/budget.ts';
import { builtOn, hasStarted, invalidate, requeue, withdraw } from '../run/requeue.ts';
import { needsOf, nodeOf } from '../run/run-index.ts';
import type { NodeState, RunState } from '../run/state.ts';
import type { Turn } from '../run/turn.ts';
import { alteredBy, removedBy } from './graph-guards.ts';
import { type Cause, mutate, mutationId } from './log.ts';
import type { GraphChange } from './mutation.ts';

/** These nodes, and the helpers that repairs have given them. */
export function withHelpers(state: RunState, ids: string[]): NodeState[] {
  const helpers = (id: string): string[] => needsOf(state, id).filter((need) => nodeOf(state, need).spec.role);
  return [...reach(ids, helpers)].map((id) => nodeOf(state, id));
}

/** Whether it is a helper, and another helper of its owner is in flight. */
export function awaitsFellows(state: RunState, { spec: { role } }: NodeState): boolean {
  return role !== undefined && withHelpers(state, [role.of]).some(({ spec, flight }) => spec.role && flight);
}

export function effortOn(state: RunState, ids: string[]): OpenRepair['effort'] {
  return { runs: withHelpers(state, ids).reduce((sum, { runs }) => sum + runs, 0) };
}

/** The other nodes whose work the change makes void. */
export function upsetBy(state: RunState, node: NodeState, change: GraphChange): NodeState[] {
  const altered = alteredBy(change).flatMap(({ id }) => state.nodes.get(id) ?? []);
  return altered
    .filter((other) => other !== node && hasStarted(other))
    .flatMap((other) => [other, ...builtOn(state, other)]);
}

/** Calls off the work that the change is about to make void. */
export function makeWay(turn: Turn, node: NodeState, change: GraphChange): void {
  const removed = removedBy(change).map(({ id }) => nodeOf(turn.state, id));
  withdraw(turn, removed, 'The repair that added this node was undone.');
  invalidate(turn, upsetBy(turn.state, node, change), node);
}

/** Applies a repair that has passed the guards, as one saga, and has the node run again. */
export function applyRepair(turn: Turn, node: NodeState, repair: Repair, cause: Cause): void {
  const { state } = turn;
  const { changes, level, summary, key, delayMs, feedback, covers = [node.spec.id] } = repair;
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
  for (const change of changes) {
    makeWay(turn, node, change);
    mutate(turn, node, change, cause, { ...repair, repairId: id });
  }
  // A wait ends when the time budget does, so that a person is asked then and not after it.
  const retryAt = delayMs ? turn.now + Math.min(delayMs, timeLeftMs(state.head, turn.now)) : undefined;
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
