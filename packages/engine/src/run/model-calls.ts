import { diagnoseFailure } from '../diagnosis/diagnose.ts';
import type { ModelFailure } from '../diagnosis/failure.ts';
import { modelsOf } from '../graph/action.ts';
import { mutate } from '../mutations/log.ts';
import { named } from '../words.ts';
import type { InputOf } from './inputs.ts';
import { nodeOf } from './run-index.ts';
import { hasMoney, spentLimit } from './spend.ts';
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
  return mutate(turn, node, change, cause, { level: 1, strategy: 'MODEL_FAILOVER', expectedCost: 1 });
}

/** Every model call is checked against the budget: failovers, hedges, reviews and plans too. Only an undo is exempt. */
export function calling(turn: Turn, call: InputOf<'calling'>): void {
  const { head } = turn.state;
  const { nodeId, purpose, model, prompt, after } = call;
  const node = nodeOf(turn.state, nodeId);
  if (purpose !== 'UNDO') {
    const beside = node.attempts.filter((attempt) => attempt.model && attempt.finishedAt === undefined).length;
    if (node.flight?.stale || spentLimit(head, turn.now, true) || !hasMoney(head, beside)) return;
  }
  const failoverId = after && purpose === 'ACTION' ? logFailover(turn, node, call, after) : undefined;
  turn.emit('ModelCalled', { nodeId, purpose, model, prompt, failoverId });
}
