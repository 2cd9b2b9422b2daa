// What becomes of a turn or a tool call whose own ladder has nothing left.

import { descendantsOf, nodeOf } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import type { Turn } from '../../core/turn.ts';
import { FAILURE_RULES, type Failure, isOutage } from '../../model/failure.ts';
import { callsModels, isRepeatable } from '../../model/method.ts';
import type { Climb } from '../../model/records/climb.ts';
import { standingEffects } from '../../model/records/effect.ts';
import { skip } from '../../steps/conditions.ts';
import { mustOutwait } from '../escalations/parking.ts';
import { applyRepair } from '../mutations/apply.ts';
import { causeOfClimb } from '../mutations/judge.ts';
import { objectionTo, sharedObstacle } from './guards.ts';
import { alternatives } from './remedies.ts';

/** No answer came from whatever did the work. A gateway's 502 or 504 says just that. */
function isUnanswered({ kind, status }: Failure): boolean {
  return FAILURE_RULES[kind].system === 'OMISSION' || status === 502 || status === 504;
}

/**
 * Gives a tool call's failure to the model as its result. An unknown outcome is kept from it, as it would try again, and
 * so is what only a person can mend. A call that cannot be rendered may just have the wrong arguments.
 */
export function returnToModel(turn: Turn, node: Instance, { failure }: Climb): boolean {
  // A tool that is an agent itself fails with its turn.
  const call = node.origin === 'turn' ? nodeOf(turn.state, node.parent as string) : node;
  if (call.origin !== 'toolCall' || call.output !== undefined || (failure.needsPerson && !failure.unbuildable))
    return false;
  if (mustOutwait(turn.state, node) || (callsModels(call.spec.method.action) && isOutage(failure))) return false;
  const unsafe = [call, ...descendantsOf(turn.state, call)]
    .flatMap(standingEffects)
    .filter(({ method }) => !isRepeatable(method));
  if (unsafe.some(({ status }) => status === 'STUCK' || isUnanswered(failure))) return false;
  const caution = unsafe.some(({ method }) => !method.undo && !method.snapshot) && (failure.status ?? 500) >= 500;
  turn.rules.undo(turn, [call]);
  skip(
    turn,
    call,
    'failed',
    `${failure.message}${caution ? '\nIt may have done some of its work before it failed.' : ''}`,
  );
  return true;
}

/** A turn that cannot be had fails its agent, if that has an alternative left and all that it did can be taken back. */
export function replaceAgent(turn: Turn, node: Instance, climb: Climb): boolean {
  const { state, random } = turn;
  if (node.origin !== 'turn' || state.workflow.repair !== 'auto' || mustOutwait(state, node)) return false;
  const agent = nodeOf(state, node.parent as string);
  if (sharedObstacle(descendantsOf(state, agent))) return false;
  // The agent may have no climb to remember what was tried, so its alternatives are taken in order.
  const { alternatives: all = [], method } = agent.spec;
  const left = all.slice(all.indexOf(method.skill ?? '') + 1).map((name) => `skill:${name}`);
  const repair = [...alternatives({ state, node: agent, climb, random }, 3, 'ALTERNATIVE_SKILL')].find(
    (one) =>
      left.includes(one.key ?? '') &&
      !agent.climb?.tried.includes(one.key ?? '') &&
      !objectionTo(state, { ...agent, climb }, one),
  );
  if (repair) applyRepair(turn, agent, repair, causeOfClimb(climb));
  return repair !== undefined;
}
