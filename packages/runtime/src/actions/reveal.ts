import type { Action, Job, Json } from '@reweave/engine';
import { lookUp, mustLookUp, resolve, revealed } from '../values/references.ts';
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
  return action !== undefined && 'models' in action;
}

/** Many steps are given one input or output, so it is looked through once. A redactor belongs to one set of settings. */
function once<T>(reveal: (stored: Json, keys: Keys) => T): (stored: Json, keys: Keys) => T {
  const results = new WeakMap<Keys['redactor'], WeakMap<object, T>>();
  return (stored, keys) => {
    if (typeof stored !== 'object' || stored === null) return reveal(stored, keys);
    const known = results.get(keys.redactor) ?? new WeakMap<object, T>();
    if (!known.has(stored)) results.set(keys.redactor, known.set(stored, reveal(stored, keys)));
    return known.get(stored) as T;
  };
}

export const forCode = once((stored, { services }) => revealed(stored, services.settings));

export const forShow = once((stored, { services }) =>
  resolve(stored, (reference) => lookUp(reference, services.settings)),
);

/** A short value is more likely a part of ordinary data than a key, so only a long one keeps its mask. */
export const forPrompt = once((stored, { services, redactor }) => {
  let masked = false;
  const value = resolve(stored, (reference) => {
    if (!redactor.keptFromModels.has(reference.name)) return mustLookUp(reference, services.settings);
    masked = true;
    return undefined;
  });
  return { value, masked };
});

/** As `forPrompt`, for a reviewer, who can do with a mask where a variable has changed. */
export function forAdviser<T>(stored: T, { services, redactor }: Keys): T {
  return resolve(stored, (reference) =>
    redactor.keptFromModels.has(reference.name) ? undefined : lookUp(reference, services.settings),
  );
}
