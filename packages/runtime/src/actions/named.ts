import type { NamedAction } from '@reweave/engine';
import { quote } from '../files/wording.ts';
import { withGiven } from './context.ts';
import { cannotStart } from './failures.ts';
import { callInProcess } from './in-process.ts';
import type { Prepared, Step } from './step.ts';

export function prepareNamed({ name }: NamedAction, step: Step): Prepared {
  const { context, services } = step;
  const undo = services.undos?.get(name);
  const missing = `No undo is registered as ${quote(name)} in this process. Register it with compensations.register.`;
  return {
    describe: () => withGiven({ named: name }, context),
    start: (stop) => (undo ? callInProcess(undo, step, stop) : { failure: cannotStart(missing) }),
  };
}
