import { type Action, type LlmAction, modelsOf } from '@reweave/engine';
import type { Path } from '../files/problems.ts';
import { retirementOf } from '../providers/catalogue/catalogue.ts';
import { defaultChain, missingKeyOf } from '../settings/built-in.ts';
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
  if (models.length === 0) reading.modelless ??= at;
  for (const [index, model] of models.entries()) {
    const where = written.models?.length ? [...at, 'models', index] : at;
    if (checkProvider(model, where, settings.providers, problems) && !reading.models.has(model))
      reading.models.set(model, where);
  }
  checkRetirements(models, at, reading);
  return withoutAbsent({ type: 'llm', ...written, models });
}

/** A chain still works while one model is left. An entry in the settings vouches for a model that an account still has. */
function checkRetirements(models: string[], at: Path, { settings, problems }: Reading): void {
  const retirements = models.map((model) => !settings.models.has(model) && retirementOf(model, settings));
  if (models.length > 0 && retirements.every(Boolean)) problems.add(at, retirements.join(' '));
}

/** One model with its key is enough: the chain passes over the others. */
export function checkKeys(action: Action | undefined, at: Path, { settings, missingKeys }: Reading): void {
  const missing = (action ? modelsOf(action) : []).map((model) => missingKeyOf(model, settings));
  if (missing.length === 0 || missing.includes(undefined)) return;
  const message = `The key for its model is missing. Set ${[...new Set(missing)].join(' or ')} in the environment or in .env.`;
  if (!missingKeys.has(message)) missingKeys.set(message, at);
}
