import { spentLimit } from '../core/budget.ts';
import type { CommandOf } from '../core/commands.ts';
import { pastOf } from '../core/conversation.ts';
import { nodeOf } from '../core/graph.ts';
import type { InputOf, OutcomeOf } from '../core/inputs.ts';
import type { Instance } from '../core/instance.ts';
import { requeue } from '../core/invalidate.ts';
import { jobOf } from '../core/job.ts';
import { flightOf, resumeOf, waitOf } from '../core/phase.ts';
import type { Turn } from '../core/turn.ts';
import type { Action, PerformedAction } from '../model/action.ts';
import type { Circumstances } from '../model/diagnosis.ts';
import type { Failure } from '../model/failure.ts';
import type { Json } from '../model/json.ts';
import { callsModels, isRepeatable, leavesEffect } from '../model/method.ts';
import type { Reads } from '../model/records/prior.ts';
import { named } from '../model/words.ts';
import { passGate } from './gate.ts';
import type { StepKind } from './kind.ts';

export const HANDED_OVER: Failure = { kind: 'OUTCOME_UNKNOWN', message: 'A shutdown cut it short.' };

export function performCommand(turn: Turn, node: Instance): CommandOf<'perform'> {
  const { state } = turn;
  const job = jobOf(state, node);
  job.conversation &&= { ...job.conversation, past: pastOf(state, node) };
  job.now = node.grant?.shownAt ?? job.now;
  return {
    type: 'perform',
    job,
    deadlineAt: waitOf(node)?.until,
    skipModels: [...(node.climb?.skipModels ?? [])],
    failover: state.workflow.repair !== 'off',
    breakers: turn.rules.breakers(state, node),
  };
}

function begin(turn: Turn, node: Instance): void {
  const { id: nodeId, method, timeoutMs = method.timeoutMs } = node.spec;
  const until = timeoutMs === undefined ? undefined : turn.now + timeoutMs;
  const task = method.action.type === 'worker' ? { until } : undefined;
  turn.emit('NodeStarted', { nodeId, hasEffect: leavesEffect(method) || undefined, task });
  turn.order(performCommand(turn, node));
}

/** A step that the runtime carries out: a model call, a program, a request, a function or a worker's task. */
export const ACTION: StepKind<PerformedAction> = { begin };

export function markRepeatable(turn: Turn, { nodeId }: InputOf<'repeatable'>): void {
  if (flightOf(nodeOf(turn.state, nodeId))?.type === 'perform') turn.emit('MarkedRepeatable', { nodeId });
}

/** Ends a flight whose result is of no use. */
export function discard(turn: Turn, node: Instance, result: { output?: Json; failure?: Failure } = {}): void {
  turn.emit('WorkDiscarded', { nodeId: node.spec.id, ...result });
  turn.rules.released(turn, node);
}

/** Ends a flight that was cut short through no fault of the instance's. It is made again, at no cost in tries. */
export function putBack(turn: Turn, node: Instance, failure?: Failure): void {
  discard(turn, node, { failure });
  if (resumeOf(node) === 'action') requeue(turn, node, { forced: node.forced });
}

/** Whether the action was refused a model call. The scheduler then asks a person for more budget, and it costs the node no try. */
function isOverBudget(turn: Turn, node: Instance, action: Action | undefined, failure: Failure | undefined): boolean {
  const isRefusal = failure?.kind === 'BUDGET_EXCEEDED' && callsModels(action);
  return isRefusal && spentLimit(turn.state.head, turn.now, node) !== undefined;
}

function failed(turn: Turn, node: Instance, failure: Failure, circumstances: Circumstances, reads?: Reads): void {
  const { method } = node.spec;
  if (isOverBudget(turn, node, method.action, failure)) putBack(turn, node);
  else if (failure.cutOff && (failure.didNothing || isRepeatable(method))) putBack(turn, node, failure);
  else
    turn.rules.failed(turn, node, {
      failure: failure.cutOff ? { ...failure, needsPerson: true } : failure,
      circumstances,
      reads,
    });
}

function produced(turn: Turn, node: Instance, outcome: OutcomeOf<'output'>, circumstances: Circumstances): void {
  const { id } = node.spec;
  if (outcome.masked)
    turn.warn(
      'SECRET_REDACTED',
      id,
      `The prompt of ${named(id)} held a secret, so the model was sent a mask in its place.`,
    );
  passGate(turn, node, outcome, circumstances, outcome.output);
}

/** The wait comes before the next start, so that it counts towards no timeout, and a crash in it leaves no doubt. */
function held(turn: Turn, node: Instance, { route, failure }: OutcomeOf<'held'>): void {
  turn.emit('NodeHeld', { nodeId: node.spec.id, route, failure });
  turn.rules.released(turn, node);
  turn.order({ type: 'pace', job: jobOf(turn.state, node), route, rate: node.spec.method.rate });
}

export function afterAction(turn: Turn, node: Instance, { outcome, circumstances = {} }: InputOf<'performed'>): void {
  switch (outcome.type) {
    case 'output':
      produced(turn, node, outcome, circumstances);
      break;
    case 'failure':
      failed(turn, node, outcome.failure, circumstances, outcome.reads);
      break;
    case 'held':
      held(turn, node, outcome);
      break;
    case 'handedOver':
      putBack(turn, node, HANDED_OVER);
  }
}

export function afterCheck(turn: Turn, node: Instance, { result, circumstances = {} }: InputOf<'checked'>): void {
  if (result.rejection?.cutOff || isOverBudget(turn, node, node.spec.check, result.rejection)) putBack(turn, node);
  else passGate(turn, node, result, circumstances);
}
