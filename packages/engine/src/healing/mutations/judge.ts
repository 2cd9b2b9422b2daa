import { needsOf, nodeOf } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import type { RunState } from '../../core/state.ts';
import type { Turn } from '../../core/turn.ts';
import { canResend, type Failure, isOutage, isRejection, isTooBig } from '../../model/failure.ts';
import type { Climb, OpenRepair } from '../../model/records/climb.ts';
import type { GraphChange, Mutation } from '../../model/records/mutation.ts';
import { reach } from '../../model/traverse.ts';
import { named } from '../../model/words.ts';
import { sharedObstacle } from '../ladder/guards.ts';
import { answeringParts, effortOn, makeWay } from './apply.ts';
import { addedBy, alteredBy, graphRefusal, removedBy } from './graph-guards.ts';
import { type Cause, mutate } from './log.ts';

export function causeOfClimb({ failure, diagnosis, circumstances }: Climb): Cause {
  return { failure, diagnosis, breakers: circumstances.breakers };
}

export function mutationsOf(state: RunState, repair: OpenRepair): Mutation[] {
  return repair.mutationIds.flatMap((id) => state.mutations.get(id) ?? []);
}

export function isCompensatable({ saga }: Mutation): boolean {
  return saga === 'COMPENSATABLE';
}

/** The nodes that it added go as they now are, and take their own helpers with them. */
function inverseOf(state: RunState, change: GraphChange): GraphChange {
  const helpers = (id: string): string[] =>
    needsOf(state, id).filter((need) => nodeOf(state, need).spec.role?.of === id);
  const added = [
    ...reach(
      addedBy(change).map(({ id }) => id),
      helpers,
    ),
  ].map((id) => nodeOf(state, id).spec);
  const type =
    ({ ADD_NODE: 'REMOVE_NODE', REMOVE_NODE: 'ADD_NODE' } as const)[change.type as 'ADD_NODE'] ?? change.type;
  return {
    type,
    summary: `Undid what did not help: ${change.summary}`,
    before: [...alteredBy(change), ...added],
    after: change.before,
  };
}

function costOf(state: RunState, { id, covers, effort }: OpenRepair): { repairId: string; actualCost: number } {
  const { runs } = effortOn(state, covers);
  const actualCost = Number((Math.max(runs - effort.runs, 0) / covers.length).toFixed(2));
  return { repairId: id, actualCost };
}

function keep(turn: Turn, { spec }: Instance, repair: OpenRepair): void {
  turn.emit('RepairJudged', { nodeId: spec.id, helped: true, ...costOf(turn.state, repair) });
}

export function dismissRepair(turn: Turn, { spec }: Instance, repair: OpenRepair): void {
  turn.emit('RepairJudged', { nodeId: spec.id, helped: false, ...costOf(turn.state, repair) });
}

/** Undoes a repair that did not help: in reverse, and back to the nearest pivot. */
export function revert(turn: Turn, node: Instance, climb: Climb, repair: OpenRepair, helperFailure?: string): void {
  const { state } = turn;
  const cost = costOf(state, repair);
  const left = mutationsOf(state, repair).filter(({ saga }) => saga !== 'RETRIABLE');
  for (let last = left.at(-1); last && isCompensatable(last); last = left.at(-1)) {
    const inverse = inverseOf(state, last);
    // Without the helpers whose effects stand, the node would do their work a second time.
    const isBound = sharedObstacle(removedBy(inverse).map(({ id }) => nodeOf(state, id))) !== undefined;
    if (isBound || graphRefusal(state, [inverse])) break;
    makeWay(turn, node, inverse);
    const terms = {
      level: last.level,
      strategy: 'UNDO',
      expectedCost: 0,
      repairId: repair.id,
      undoes: last.id,
    } as const;
    mutate(turn, node, inverse, causeOfClimb(climb), terms);
    left.pop();
  }
  const unrestored = left.filter(isCompensatable).map(({ id }) => id);
  turn.emit('RepairJudged', { nodeId: node.spec.id, helped: false, ...cost, unrestored, helperFailure });
  if (unrestored.length === 0) return;
  const message = `A repair of ${named(node.spec.id)} did not help, and could not be undone past a later change or a side effect.`;
  turn.warn('COMPENSATION_AMNESIA', node.spec.id, message);
}

/** The node has succeeded, so the repairs that waited for its result are judged to have helped. */
export function proveRepairs(turn: Turn, { spec, proves = [] }: Instance): void {
  for (const repaired of proves.map((id) => nodeOf(turn.state, id))) {
    for (const repair of repaired.climb?.open ?? []) if (repair.provedBy === spec.id) keep(turn, repaired, repair);
  }
}

/** Its repairs have got it further, though not yet through. */
export function keepRepairs(turn: Turn, node: Instance): void {
  for (const repair of node.climb?.open ?? []) keep(turn, node, repair);
}

/** The accuser has succeeded, but not through the node's repairs. Says whether it had any. They stay, as its output is theirs. */
export function dismissRepairs(turn: Turn, node: Instance, accuser: Instance): boolean {
  const repairs = node.climb?.open.filter(({ provedBy }) => provedBy === accuser.spec.id) ?? [];
  for (const repair of repairs) dismissRepair(turn, node, repair);
  return repairs.length > 0;
}

/** Whether the failure kept the node from being put to the test at all. */
function isInterference(failure: Failure): boolean {
  return isOutage(failure) || (canResend(failure) && failure.kind !== 'ACTION_FAILED');
}

/** The node has failed again. A repair stays if it got the node further, and is undone if it did not. */
export function judgeRepairs(turn: Turn, node: Instance, climb: Climb): void {
  const { failure } = climb;
  for (const repair of climb.open.toReversed()) {
    const { against } = repair;
    const mutations = mutationsOf(turn.state, repair);
    const isUntested =
      mutations.some(({ level }) => level > 1) && isInterference(failure) && failure.kind !== against.kind;
    const hasMovedOn = against.kind === 'BLOCKED' && failure.blockedOn !== against.blockedOn;
    const hasAnswered = isTooBig(against) && isRejection(failure) && answeringParts(turn.state, node).length > 0;
    if (hasMovedOn || (hasAnswered && mutations.some(({ type }) => type === 'SPLIT_PARALLEL')))
      keep(turn, node, repair);
    else if (!isUntested) revert(turn, node, climb, repair);
  }
}
