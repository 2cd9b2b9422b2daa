import type { Failure } from '../diagnosis/failure.ts';
import { closeEscalation } from '../escalations/close.ts';
import { requestApproval } from '../escalations/open.ts';
import type { Action } from '../graph/action.ts';
import { callsModels } from '../graph/method.ts';
import type { Json } from '../json.ts';
import { fail } from '../ladder/fail.ts';
import { named } from '../words.ts';
import { admit } from './gate.ts';
import type { InputOf } from './inputs.ts';
import { requeue } from './requeue.ts';
import { spentLimit } from './spend.ts';
import type { Flight, NodeState } from './state.ts';
import type { Turn } from './turn.ts';

const GOES_ON_WITH: Record<Flight['type'], NodeState['next']> = {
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
function isOverBudget(turn: Turn, action: Action | undefined, failure: Failure | undefined): boolean {
  return (
    failure?.kind === 'BUDGET_EXCEEDED' &&
    callsModels(action) &&
    spentLimit(turn.state.head, turn.now, true) !== undefined
  );
}

export function performed(turn: Turn, node: NodeState, { outcome, circumstances = {} }: InputOf<'performed'>): void {
  const { id } = node.spec;
  switch (outcome.type) {
    case 'output':
      if (outcome.redacted)
        turn.warn('SECRET_REDACTED', id, `The output of ${named(id)} held a secret, and was redacted.`);
      admit(turn, node, outcome, circumstances, outcome.output);
      break;
    case 'failure':
      if (isOverBudget(turn, node.spec.method.action, outcome.failure)) putBack(turn, node);
      else fail(turn, node, { failure: outcome.failure, circumstances });
      break;
    case 'unapproved':
      discard(turn, node);
      closeEscalation(turn, node, { note: 'Its route is back.' });
      requestApproval(turn, node, { action: outcome.action, digest: outcome.digest });
      break;
    case 'handedOver':
      putBack(turn, node, HANDED_OVER);
  }
}

export function checked(turn: Turn, node: NodeState, { result, circumstances = {} }: InputOf<'checked'>): void {
  if (isOverBudget(turn, node.spec.check, result.rejection)) putBack(turn, node);
  else admit(turn, node, result, circumstances);
}
