import { isJsonObject, type PickAction } from '@reweave/engine';
import { cannotStart } from './failures.ts';
import type { Prepared, Step } from './step.ts';

export function preparePick({ from, key }: PickAction, { context }: Step): Prepared {
  const joint = context.needs[from];
  const output = isJsonObject(joint) && Object.hasOwn(joint, key) ? joint[key] : undefined;
  return {
    describe: () => ({ pick: key, output: output ?? null }),
    start: () =>
      output === undefined ? { failure: cannotStart(`The answer of ${from} has nothing for ${key}.`) } : { output },
  };
}
