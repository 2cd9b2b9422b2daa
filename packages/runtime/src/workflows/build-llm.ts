import { type Action, type LlmAction, modelsOf } from '@reweave/engine';
import { readMessages } from '../actions/llm/given.ts';
import type { FieldPath } from '../files/problems.ts';
import { messageOf } from '../files/wording.ts';
import { retirementOf } from '../providers/catalogue/catalogue.ts';
import { defaultChain, missingKeyOf } from '../settings/built-in.ts';
import { checkProvider } from '../settings/resolve-providers.ts';
import { isTemplate } from '../templates/compile.ts';
import { withoutAbsent } from '../values/json-values.ts';
import type { ActionFile } from './action-file.ts';
import type { Reading } from './reading.ts';

export function buildLlm(written: Required<ActionFile>['llm'], at: FieldPath, reading: Reading): LlmAction {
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
  checkExtras(written, at, reading);
  return withoutAbsent({ type: 'llm', ...written, models });
}

/** What a template gives can only be judged when it is rendered. */
function checkExtras(
  { messages, files = [], options = {} }: Required<ActionFile>['llm'],
  at: FieldPath,
  reading: Reading,
): void {
  const { settings, problems } = reading;
  for (const name of Object.keys(options))
    checkProvider(`${name}/`, [...at, 'options', name], settings.providers, problems);
  for (const [index, file] of files.entries()) {
    if (!isTemplate(file))
      problems.add(
        [...at, 'files', index],
        'Expected a template that gives a file, such as "{{ needs.scan }}". To read one from a path, add a node with the action file.',
      );
  }
  const isOpen = (value: unknown): boolean => typeof value === 'string' && isTemplate(value);
  if (messages === undefined || isOpen(messages)) return;
  const standIn = { role: 'user', content: '' };
  try {
    readMessages(
      Array.isArray(messages)
        ? messages.map((item) => (isOpen(item) || isOpen(Object(item).role) ? standIn : item))
        : messages,
    );
  } catch (error) {
    problems.add([...at, 'messages'], messageOf(error));
  }
}

/** A chain still works while one model is left. An entry in the settings vouches for a model that an account still has. */
function checkRetirements(models: string[], at: FieldPath, { settings, problems }: Reading): void {
  const retirements = models.map((model) => !settings.models.has(model) && retirementOf(model, settings));
  if (models.length > 0 && retirements.every(Boolean)) problems.add(at, retirements.join(' '));
}

/** One model with its key is enough: the chain passes over the others. */
export function checkKeys(action: Action | undefined, at: FieldPath, { settings, missingKeys }: Reading): void {
  const missing = (action ? modelsOf(action) : []).map((model) => missingKeyOf(model, settings));
  if (missing.length === 0 || missing.includes(undefined)) return;
  const message = `The key for its model is missing. Set ${[...new Set(missing)].join(' or ')} in the environment or in .env.`;
  if (!missingKeys.has(message)) missingKeys.set(message, at);
}
