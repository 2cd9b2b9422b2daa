import type { Failure } from '../diagnosis/failure.ts';
import { closeEscalation } from '../escalations/close.ts';
import { requestApproval } from '../escalations/open.ts';
import type { Action } from '../graph/action.ts';
import { callsModels, isRepeatable } from '../graph/method.ts';
import type { Json } from '../json.ts';
import { fail } from '../ladder/fail.ts';
import { named } from '../words.ts';
import { spentLimit } from './budget.ts';
import { admit } from './gate.ts';
import type { Circumstances, InputOf, OutcomeOf } from './inputs.ts';
import { takeUpPrior } from './prior.ts';
import { requeue } from './requeue.ts';
import type { Flight, NodeState, Reads, RunState } from './state.ts';
import type { Turn } from './turn.ts';

/** What a node goes on with if its flight is cut short. */
export const GOES_ON_WITH: Record<Flight['type'], NodeState['next']> = {
  perform: undefined,
  preview: undefined,
  check: 'check',
  audit: 'check',
  review: 'climb',
  plan: 'climb',
};

export const HANDED_OVER: Failure = { kind: 'OUTCOME_UNKNOWN', message: 'A shutdown cut it short.' };

/** Ends a flight whose result is of no use, and frees the breakers that admitted it. */
export function discard(turn: Turn, { spec }: NodeState, result: { output?: Json; failure?: Failure } = {}): void {
  turn.emit('WorkDiscarded', { nodeId: spec.id, ...result });
  turn.order({ type: 'count', nodeId: spec.id, results: [] });
}

/** Ends a flight that was cut short through no fault of the node's, and has it flown again, at no cost in tries. */
export function putBack(turn: Turn, node: NodeState, failure?: Failure): void {
  const next = node.flight && GOES_ON_WITH[node.flight.type];
  discard(turn, node, { failure });
  if (next) turn.emit('NodeDeferred', { nodeId: node.spec.id, next });
  else requeue(turn, node, { forced: node.forced });
}

/** Whether the action was refused a model call. The scheduler then asks for more, and the node is none the worse. */
function isOverBudget(turn: Turn, node: NodeState, action: Action | undefined, failure: Failure | undefined): boolean {
  const isRefusal = failure?.kind === 'BUDGET_EXCEEDED' && callsModels(action);
  return isRefusal && spentLimit(turn.state.head, turn.now, node) !== undefined;
}

function failed(turn: Turn, node: NodeState, failure: Failure, circumstances: Circumstances, reads?: Reads): void {
  const { method } = node.spec;
  if (isOverBudget(turn, node, method.action, failure)) putBack(turn, node);
  else if (failure.cutOff && (failure.didNothing || isRepeatable(method))) putBack(turn, node, failure);
  else
    fail(turn, node, { failure: failure.cutOff ? { ...failure, needsPerson: true } : failure, circumstances, reads });
}

/** The failure of an output that would take the run's outputs together past their limit. */
function overLimit({ workflow, index }: RunState, node: NodeState, bytes = 0): Failure | undefined {
  const { maxBytes = Infinity } = workflow.policy;
  if (index.bytes - (node.bytes ?? 0) + bytes <= maxBytes) return undefined;
  const message = `With this output, the run's outputs together would be over the limit of ${maxBytes} bytes (the setting limits.runBytes).`;
  return { kind: 'ACTION_FAILED', message, retryable: false, needsPerson: true };
}

function produced(turn: Turn, node: NodeState, outcome: OutcomeOf<'output'>, circumstances: Circumstances): void {
  const { id } = node.spec;
  const tooLarge = overLimit(turn.state, node, outcome.bytes);
  if (outcome.masked)
    turn.warn(
      'SECRET_REDACTED',
      id,
      `The prompt of ${named(id)} held a secret, so the model was sent a mask in its place.`,
    );
  if (tooLarge) failed(turn, node, tooLarge, circumstances);
  else admit(turn, node, outcome, circumstances, outcome.output);
}

export function performed(turn: Turn, node: NodeState, { outcome, circumstances = {} }: InputOf<'performed'>): void {
  switch (outcome.type) {
    case 'output':
      produced(turn, node, outcome, circumstances);
      break;
    case 'failure':
      failed(turn, node, outcome.failure, circumstances, outcome.reads);
      break;
    case 'compared':
      discard(turn, node);
      takeUpPrior(turn, node, outcome);
      break;
    case 'unapproved':
      discard(turn, node);
      closeEscalation(turn, node, { note: 'Its route is back.' });
      requestApproval(turn, node, { action: outcome.action, digest: outcome.digest, code: outcome.code });
      break;
    case 'handedOver':
      putBack(turn, node, HANDED_OVER);
  }
}

export function checked(turn: Turn, node: NodeState, { result, circumstances = {} }: InputOf<'checked'>): void {
  if (result.rejection?.cutOff || isOverBudget(turn, node, node.spec.check, result.rejection)) putBack(turn, node);
  else admit(turn, node, result, circumstances);
}
