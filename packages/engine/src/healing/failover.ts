import type { InputOf } from '../core/inputs.ts';
import type { Instance } from '../core/instance.ts';
import type { Turn } from '../core/turn.ts';
import { modelsOf } from '../model/action.ts';
import type { ModelFailure } from '../model/failure.ts';
import { named } from '../model/words.ts';
import { diagnoseFailure } from './diagnosis/diagnose.ts';
import { mutate } from './mutations/log.ts';

/** A switch of model within a try is logged, though it lasts only for that try. */
export function logFailover(
  turn: Turn,
  node: Instance,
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
