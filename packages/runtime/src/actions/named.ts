import type { NamedAction } from '@reweave/engine';
import { quote } from '../files/wording.ts';
import { plainCopy } from '../values/json-values.ts';
import { givenTo } from './context.ts';
import { cannotStart, interrupted, thrownFailure } from './failures.ts';
import type { Answer, CallContext, Context, Prepared, Step } from './step.ts';

export function prepareNamed({ name }: NamedAction, { context, services }: Step): Prepared {
  const undo = services.undos?.get(name);
  const missing = `No undo is registered as ${quote(name)} in this process. Register it with compensations.register.`;
  return {
    describe: () => ({ named: name, ...givenTo(context) }),
    start: (signal) => (undo ? untilAborted(invoke(undo, context, signal), signal) : { failure: cannotStart(missing) }),
  };
}

async function invoke(undo: (context: CallContext) => unknown, context: Context, signal: AbortSignal): Promise<Answer> {
  try {
    return { output: await undo({ ...plainCopy(context), signal }) };
  } catch (error) {
    return { failure: thrownFailure(error instanceof Error ? error.name : undefined, error) };
  }
}

/** It runs in the caller's thread, where it cannot be stopped, so it is left to itself. */
function untilAborted(work: Promise<Answer>, signal: AbortSignal): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve({ failure: interrupted(signal, true) });
    signal.addEventListener('abort', giveUp);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}
