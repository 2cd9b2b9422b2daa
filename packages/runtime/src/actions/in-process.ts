import { setImmediate as nextTurn } from 'node:timers/promises';
import { type JsonObject, merged, type Reads } from '@reweave/engine';
import { toJson } from '../values/json-values.ts';
import { interrupted, overLimit, thrownFailure } from './failures.ts';
import { withFileCopies } from './file-copies.ts';
import type { PlainFunction } from './given-functions.ts';
import { readFile, withFiles } from './keep-file.ts';
import { type Llm, withLlm } from './llm/from-function.ts';
import type { Answer, CallContext, Step } from './step.ts';
import type { Stop } from './stop.ts';
import { privateContext } from './threads/private-context.js';
import { takeBytes } from './threads/returned-bytes.js';

/** Calls a function of the program that embeds Reweave, in that program's thread, as a `call` thread would. */
export async function callInProcess(run: PlainFunction, step: Step, stop: Stop): Promise<Answer> {
  // Steps that start together take turns, or all their outputs would be in memory before the first was stored.
  await nextTurn();
  return withFileCopies(step, step.context.with, (given) =>
    withLlm(step, stop, (llm) => untilAborted(() => invoke(run, given, llm, step, stop), stop)),
  );
}

async function invoke(run: PlainFunction, given: JsonObject, llm: Llm, step: Step, stop: Stop): Promise<Answer> {
  const reads: Reads = {};
  const context = privateContext(merged(step.context, { with: given }), () => stop.signal, reads);
  // They are not enumerable, so that the context can still be copied and sent on as data.
  Object.defineProperties(context, {
    llm: { value: llm },
    readFile: { value: (file: unknown) => readFile(file, step) },
  });
  let output: unknown;
  try {
    output = await run(context as CallContext);
  } catch (error) {
    return { failure: thrownFailure(error instanceof Error ? error.name : undefined, error), reads };
  }
  try {
    const { rest: plain, files } = await takeBytes(output);
    const json = toJson(plain ?? null, 'The output', step.services.settings.limits);
    return { reads, ...(await withFiles(json, files, step)) };
  } catch (error) {
    return { failure: overLimit(error), reads };
  }
}

/** Such a function cannot be stopped, so it is left to itself. */
async function untilAborted(work: () => Promise<Answer>, stop: Stop): Promise<Answer> {
  if (stop.aborted) return { failure: interrupted(stop, false) };
  return new Promise((resolve, reject) => {
    const unlisten = stop.listen(() => resolve({ failure: interrupted(stop, true) }));
    work().then(resolve, reject).finally(unlisten);
  });
}
