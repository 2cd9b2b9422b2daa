import { diagnoseFailure } from '../diagnosis/diagnose.ts';
import type { ModelFailure } from '../diagnosis/failure.ts';
import { modelsOf } from '../graph/action.ts';
import { mutate } from '../mutations/log.ts';
import { named } from '../words.ts';
import { admissionOf, hasMoney, reservationOf, timeLeftMs } from './budget.ts';
import type { InputOf } from './inputs.ts';
import { nodeOf } from './run-index.ts';
import type { NodeState } from './state.ts';
import type { Turn } from './turn.ts';

function logFailover(
  turn: Turn,
  node: NodeState,
  { model, breakers }: InputOf<'calling'>,
  { model: left, failure }: ModelFailure,
): string {
  const { spec } = node;
  const { action } = spec.method;
  const models = [model, ...modelsOf(action).filter((other) => other !== model && other !== left)];
  const after = 'models' in action ? { ...spec, method: { ...spec.method, action: { ...action, models } } } : spec;
  const summary = `Failed over from ${named(left)} to ${named(model)} for this try of ${named(spec.id)}.`;
  const cause = { failure, diagnosis: diagnoseFailure(turn.state, node, failure, {}), breakers };
  const change = { type: 'REPLACE_NODE' as const, summary, before: [spec], after: [after] };
  return mutate(turn, node, change, cause, { level: 1, strategy: 'MODEL_FAILOVER', expectedCost: 1, model: left });
}

/** Every model call is checked against the budget: failovers, hedges, reviews and plans too. Only an undo is exempt. */
export function calling(turn: Turn, call: InputOf<'calling'>): void {
  const { state } = turn;
  const { nodeId, purpose, model, prompt, size, after } = call;
  const node = nodeOf(state, nodeId);
  const reserved = purpose === 'UNDO' ? undefined : reservationOf(state.head, size);
  if (purpose !== 'UNDO') {
    if (node.flight?.stale || timeLeftMs(state.head, turn.now) <= 0) return;
    const admission = admissionOf(state, nodeId, { size, isHedge: after !== undefined });
    const isOwnWork = purpose === 'ACTION' || purpose === 'CHECK';
    if (admission === 'refuse' && reserved && isOwnWork) turn.emit('CallRefused', { nodeId, cost: reserved.least });
    if (admission !== 'start' || !hasMoney(state.head, 0)) return;
  }
  const failoverId = after && purpose === 'ACTION' ? logFailover(turn, node, call, after) : undefined;
  turn.emit('ModelCalled', { nodeId, purpose, model, prompt, failoverId, reserved });
}
