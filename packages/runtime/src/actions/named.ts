import type { NamedAction } from '@reweave/engine';
import { quote } from '../files/wording.ts';
import { plainCopy } from '../values/json-values.ts';
import { givenTo } from './context.ts';
import { cannotStart, interrupted, thrownFailure } from './failures.ts';
import { readFile } from './keep-file.ts';
import { type Llm, withLlm } from './llm/from-function.ts';
import type { Answer, CallContext, Prepared, Step } from './step.ts';

export function prepareNamed({ name }: NamedAction, step: Step): Prepared {
  const { context, services } = step;
  const undo = services.undos?.get(name);
  const missing = `No undo is registered as ${quote(name)} in this process. Register it with compensations.register.`;
  return {
    describe: () => ({ named: name, ...givenTo(context) }),
    start: (signal) =>
      undo
        ? withLlm(step, signal, (llm) => untilAborted(invoke(undo, step, signal, llm), signal))
        : { failure: cannotStart(missing) },
  };
}

async function invoke(
  undo: (context: CallContext) => unknown,
  step: Step,
  signal: AbortSignal,
  llm: Llm,
): Promise<Answer> {
  try {
    return {
      output: await undo({ ...plainCopy(step.context), signal, llm, readFile: (file) => readFile(file, step) }),
    };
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
