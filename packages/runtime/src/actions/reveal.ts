import type { Action, Job, Json } from '@reweave/engine';
import { lookUp, mustLookUp, resolve, revealed, type Variables } from '../values/references.ts';
import type { Stage } from './stage.ts';
import type { Purpose } from './step.ts';

type Keys = Pick<Stage, 'services' | 'redactor'>;

export function actionOf({ node }: Job, purpose: Purpose): Action | undefined {
  return { action: node.method.action, check: node.check, undo: node.method.undo }[purpose];
}

/** Whether what the step is given goes into a prompt. */
export function asksModel(job: Job, purpose: Purpose): boolean {
  const action = actionOf(job, purpose);
  if (action?.type === 'join') return action.how === 'default' && !!action.llm && !job.parts?.every(Array.isArray);
  return action?.type === 'llm' || action?.type === 'joint';
}

const trueValues = new WeakMap<Variables, WeakMap<object, Json>>();

/** Many steps are given one input or output, so it is looked through once. */
export function forCode(stored: Json, { services: { settings } }: Keys): Json {
  if (typeof stored !== 'object' || stored === null) return revealed(stored, settings);
  const known = trueValues.get(settings) ?? new WeakMap<object, Json>();
  let value = known.get(stored);
  if (value === undefined) {
    value = revealed(stored, settings);
    trueValues.set(settings, known.set(stored, value));
  }
  return value;
}

export function forShow(stored: Json, { services }: Keys): Json {
  return resolve(stored, (reference) => lookUp(reference, services.settings));
}

/** A short value is more likely a part of ordinary data than a key, so only a long one keeps its mask. */
export function forPrompt(stored: Json, { services, redactor }: Keys, onMask: () => void): Json {
  return resolve(stored, (reference) =>
    redactor.keptFromModels.has(reference.name) ? void onMask() : mustLookUp(reference, services.settings),
  );
}

/** As `forPrompt`, for a reviewer, who can do with a mask where a variable has changed. */
export function forAdviser<T>(stored: T, { services, redactor }: Keys): T {
  return resolve(stored, (reference) =>
    redactor.keptFromModels.has(reference.name) ? undefined : lookUp(reference, services.settings),
  );
}
