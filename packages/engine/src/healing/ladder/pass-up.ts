// Passes a failure that an instance cannot repair to the node that it works for, or to an optional node around it.
import { descendantsOf, isDone, isSmallPart, lineOf, nodeOf } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import { resumeOf, waitOf } from '../../core/phase.ts';
import type { RunState } from '../../core/state.ts';
import type { Turn } from '../../core/turn.ts';
import { type Failure, isOutage, isTooBig } from '../../model/failure.ts';
import type { Climb } from '../../model/records/climb.ts';
import { named, quoteMessage } from '../../model/words.ts';
import { diagnoseFailure } from '../diagnosis/diagnose.ts';
import { mustOutwait } from '../escalations/parking.ts';
import { applyRepair, withHelpers } from '../mutations/apply.ts';
import { GraphEdit } from '../mutations/graph-edit.ts';
import { addedBy } from '../mutations/graph-guards.ts';
import { isCompensatable, mutationsOf, revert } from '../mutations/judge.ts';
import { objectionTo, sharedObstacle } from './guards.ts';
import { climbLadder } from './ladder.ts';
import { repairOf } from './remedies.ts';

/** All the helpers of the node that this one works for, and that node. */
function ownerAndHelpersOf(state: RunState, { spec }: Instance): Instance[] {
  let root = spec;
  while (root.role) root = nodeOf(state, root.role.of).spec;
  return withHelpers(state, [root.id]);
}

/** Whether it is a helper, and another helper of the same node is in flight. */
function awaitsOtherHelpers(state: RunState, node: Instance): boolean {
  const isOut = ({ origin, spec }: Instance): boolean => origin === 'repair' && state.index.flying.has(spec.id);
  return node.origin === 'repair' && ownerAndHelpersOf(state, node).some(isOut);
}

/** How many small parts may be in flight at first, and how many more for each part that is done. This bounds the cost of a split that cannot work. */
const SMALL_PARTS_AHEAD = 3;

/** A failed helper's repair waits for the other helpers in flight, and no small part starts while a failed part waits. */
export function isHeldBySplit(state: RunState, node: Instance): boolean {
  if (resumeOf(node) === 'ladder') return awaitsOtherHelpers(state, node);
  const { failedParts, smallPartFlights, doneParts } = state.index.counts;
  return isSmallPart(node.spec) && (failedParts > 0 || smallPartFlights >= SMALL_PARTS_AHEAD * (1 + doneParts));
}

/** A split stays once a part of it has finished, or while one still may. Its failed part then goes to a person by itself. */
function splitStays(state: RunState, part: Instance, failure: Failure): boolean {
  const [root, ...helpers] = ownerAndHelpersOf(state, part);
  if (part.spec.role?.type !== 'part' || root?.spec.optional) return false;
  const others = helpers.filter((other) => other !== part && other.spec.role?.type === 'part' && !other.spec.parts);
  const mayFinish = (other: Instance): boolean => !other.escalationId && resumeOf(other) !== 'ladder';
  return others.some(isDone) || (!isTooBig(failure) && others.some(mayFinish));
}

/** A helper that its owner waits for in vain fails the repair that added it, if that can be undone, and its owner climbs on. */
export function failOwner(turn: Turn, helper: Instance, { failure, helperFailure }: Climb): boolean {
  const { state } = turn;
  const { id, role } = helper.spec;
  if (!role || isOutage(failure)) return false;
  const owner = nodeOf(state, role.of);
  const { climb } = owner;
  const repair = climb?.open.find((open) =>
    mutationsOf(state, open)
      .flatMap(addedBy)
      .some((added) => added.id === id),
  );
  if (!climb || !repair || !mutationsOf(state, repair).every(isCompensatable)) return false;
  const helpers = withHelpers(state, [owner.spec.id]).slice(1);
  if (owner.phase.type !== 'Blocked' || !helpers.includes(helper)) return false;
  const isBound = sharedObstacle(helpers) !== undefined;
  // Those in flight may yet finish, or turn out to have done nothing, and either changes what becomes of this one.
  if ((isBound || role.type === 'part') && awaitsOtherHelpers(state, helper)) {
    turn.emit('NodeDeferred', { nodeId: id, resume: 'ladder' });
    return true;
  }
  if (isBound || splitStays(state, helper, failure)) return false;
  revert(
    turn,
    owner,
    climb,
    repair,
    helperFailure ?? `its helper ${named(id)} failed with ${quoteMessage(failure.message)}`,
  );
  if (helper.removed) climbLadder(turn, owner);
  return helper.removed === true;
}

/** A step inside an optional node fails that node, if all that was done in it can be taken back. */
export function failOptionalParent(turn: Turn, node: Instance, { failure }: Climb): boolean {
  const { state } = turn;
  const parent =
    node.parent === undefined ? undefined : [...lineOf(state, node.parent)].find(({ spec }) => spec.optional);
  if (!parent || waitOf(parent)?.type !== 'children' || state.workflow.repair !== 'auto') return false;
  if (mustOutwait(state, node) || sharedObstacle(descendantsOf(state, parent))) return false;
  const message = `${named(node.spec.id)} failed with ${quoteMessage(failure.message)}`;
  const repair = repairOf(new GraphEdit(state).drop(parent.spec.id), {
    level: 3,
    strategy: 'SIMPLIFY',
    expectedCost: 0,
  });
  if (objectionTo(state, parent, repair)) return false;
  const cause = { failure: { kind: failure.kind, message }, diagnosis: diagnoseFailure(state, node, failure, {}) };
  applyRepair(turn, parent, repair, cause);
  return true;
}
