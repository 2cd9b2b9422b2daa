import type { Workflow } from '@reweave/engine';
import type { FieldPath } from '../files/problems.ts';
import { retirementOf } from '../providers/catalogue/catalogue.ts';
import { USUAL_KEYS } from '../settings/built-in.ts';
import type { Settings } from '../settings/settings.ts';
import { webhookFault } from '../triggers/schemes.ts';
import type { Reading } from './reading.ts';

export interface Note {
  /** Empty for a note on a skill or on the settings. */
  nodeId: string;
  message: string;
}

function noModel(ollamaFix: string): string {
  const variables = Object.values(USUAL_KEYS).map(([variable]) => variable);
  return `There is no model to ask. Set one of ${variables.join(', ')} in .env; or ${ollamaFix}; or name models here, or fallback in reweave.yaml.`;
}

/** What a valid workflow needs and this machine lacks, with the place in the file that first needs it. */
export function lacksOf({ modelless, missingKeys }: Reading, ollamaFix = 'have Ollama running'): [FieldPath, string][] {
  const keys = [...missingKeys].map(([message, at]): [FieldPath, string] => [at, message]);
  return modelless ? [[modelless, noModel(ollamaFix)], ...keys] : keys;
}

/** For `check`, which must pass on a machine that has no keys. */
export function notesOf(reading: Reading): Note[] {
  const { settings, models } = reading;
  const retirements = [...new Set([...models.keys(), ...(settings.reviewers ?? []), ...settings.planner])].flatMap(
    (model): [FieldPath, string][] => {
      const message = retirementOf(model, settings);
      return message ? [[models.get(model) ?? ['settings'], message]] : [];
    },
  );
  return [...lacksOf(reading), ...retirements].map(([at, message]) => ({
    nodeId: at[0] === 'nodes' ? String(at[1]) : '',
    message: `${at.map(String).join('.')}: ${message}`,
  }));
}

/** Only a server needs a webhook's secret, so the lack of one keeps nothing else from running. */
export function webhookNotes({ triggers = [] }: Workflow, { env }: Settings): Note[] {
  return triggers.flatMap((trigger, index) => {
    const fault = trigger.type === 'webhook' && webhookFault(trigger, env);
    return fault ? { nodeId: '', message: `triggers.${index}.secretEnv: ${fault}` } : [];
  });
}
