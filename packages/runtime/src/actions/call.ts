import path from 'node:path';
import type { CallAction, Json, NamedAction } from '@reweave/engine';
import { messageOf, quote, suggest } from '../files/wording.ts';
import { plainCopy } from '../values/json-values.ts';
import { givenTo } from './context.ts';
import { cannotStart, interrupted, reportedFailure } from './failures.ts';
import { type Exports, loadModule, suspectModule } from './modules.ts';
import type { Answer, CallContext, Context, Prepared, Step } from './step.ts';

type StepFunction = (context: CallContext) => unknown;

export function prepareCall({ module, name }: CallAction, { context, assignment }: Step): Prepared {
  const file = path.resolve(assignment.workflow.directory, module);
  const call = async (signal: AbortSignal): Promise<Answer> => {
    let exports: Exports;
    try {
      exports = await loadModule(file);
    } catch (error) {
      return { failure: cannotStart(`Cannot load ${module}: ${messageOf(error)}`) };
    }
    // A CommonJS module's exports may be found only under `default`.
    const holder: Exports = Object.hasOwn(exports, name) ? exports : Object(exports.default);
    const found = Object.hasOwn(holder, name) ? holder[name] : undefined;
    const answer: Answer =
      typeof found === 'function'
        ? await invoke(found as StepFunction, context, signal)
        : {
            failure: cannotStart(`${module} exports no function ${quote(name)}.${suggest(name, Object.keys(exports))}`),
          };
    if ('failure' in answer) suspectModule(file);
    return answer;
  };
  return {
    describe: () => ({ call: `${module}#${name}`, ...givenTo(context) }),
    start: (signal) => untilAborted(call(signal), signal),
  };
}

export function prepareNamed({ name }: NamedAction, { context, services }: Step): Prepared {
  const undo = services.undos?.get(name);
  const missing = `No undo is registered as ${quote(name)} in this process. Register it with compensations.register.`;
  return {
    describe: () => ({ named: name, ...givenTo(context) }),
    start: (signal) => (undo ? untilAborted(invoke(undo, context, signal), signal) : { failure: cannotStart(missing) }),
  };
}

async function invoke(run: StepFunction, context: Context, signal: AbortSignal): Promise<Answer> {
  if (signal.aborted) return { failure: interrupted(signal, false) };
  const onRead = (): void => {};
  try {
    const output = await run(privateCopy(context, signal, onRead));
    return { output };
  } catch (error) {
    const message = error instanceof Error ? error.name : 'The function threw something that is not an error.';
    return { failure: reportedFailure({ kind: 'ACTION_FAILED', message }, error) };
  }
}

/** A function cannot be stopped, so it is left to itself. */
function untilAborted(work: Promise<Answer>, signal: AbortSignal): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve({ failure: interrupted(signal, true) });
    signal.addEventListener('abort', giveUp);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}

/** A function may change what it is given. The run's input is the same for all nodes, so it is copied only if read. */
function privateCopy({ input, ...rest }: Context, signal: AbortSignal, onRead: () => void): CallContext {
  let copy: Json | undefined;
  return {
    ...rest,
    ...(rest.output !== undefined && { output: plainCopy(rest.output) }),
    ...(rest.parts && { parts: plainCopy(rest.parts) }),
    needs: plainCopy(rest.needs),
    with: plainCopy(rest.with),
    signal,
    get input(): Json {
      onRead();
      copy ??= plainCopy(input);
      return copy;
    },
    set input(value: Json) {
      copy = value;
    },
  };
}
