import { type Action, type LlmAction, modelsOf } from '@reweave/engine';
import type { Path } from '../files/problems.ts';
import { defaultChain, missingKeyOf, USUAL_KEYS } from '../settings/built-in.ts';
import { checkProvider } from '../settings/resolve-providers.ts';
import { withoutAbsent } from '../values/json-values.ts';
import type { ActionFile } from './action-file.ts';
import type { Reading } from './reading.ts';

export function buildLlm(written: Required<ActionFile>['llm'], at: Path, reading: Reading): LlmAction {
  const { settings, problems } = reading;
  let models = [...new Set(written.models)];
  if (models.length === 0) {
    reading.defaultChain ??= defaultChain(settings);
    models = reading.defaultChain;
  }
  if (models.length === 0) {
    const variables = Object.values(USUAL_KEYS).map(([variable]) => variable);
    problems.add(
      at,
      `There is no model to ask. Name models here or fallback in reweave.yaml, or set one of ${variables.join(', ')}.`,
    );
  }
  for (const [index, model] of models.entries()) {
    const where = written.models?.length ? [...at, 'models', index] : at;
    if (checkProvider(model, where, settings.providers, problems) && !reading.models.has(model))
      reading.models.set(model, where);
  }
  return withoutAbsent({ type: 'llm', ...written, models });
}

/** One model with its key is enough: the chain passes over the others. */
export function checkKeys(action: Action | undefined, at: Path, { settings, problems }: Reading): void {
  const missing = (action ? modelsOf(action) : []).map((model) => missingKeyOf(model, settings));
  if (missing.length === 0 || missing.includes(undefined)) return;
  problems.add(
    at,
    `The key for its model is missing. Set ${[...new Set(missing)].join(' or ')} in the environment or in .env.`,
  );
}
