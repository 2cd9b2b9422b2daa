import path from 'node:path';
import { type CallAction, type Failure, type Json, type JsonObject, parseJson } from '@reweave/engine';
import { quote, suggest } from '../files/wording.ts';
import { tooLarge } from '../values/json-values.ts';
import { givenTo } from './context.ts';
import { cannotStart, interrupted, overLimit, thrownFailure } from './failures.ts';
import { withFileCopies } from './file-copies.ts';
import { keepFile, readFile } from './keep-file.ts';
import { type Llm, withLlm } from './llm/from-function.ts';
import { recentStamp, suspectModule } from './module-stamp.ts';
import type { Answer, Prepared, Step } from './step.ts';
import type { Ending } from './threads/lane.ts';
import type { ReturnedBytes } from './threads/messages.ts';

export function prepareCall(action: CallAction, step: Step): Prepared {
  const { module, name } = action;
  const { context, assignment, services } = step;
  const file = path.resolve(step.directory, module);

  async function run(given: JsonObject, llm: Llm, signal: AbortSignal): Promise<Answer> {
    const requests = {
      readFile: (claim: unknown) => readFile(claim, step),
      llm: llm as (request: unknown) => Promise<Json>,
    };
    const order = { file, stamp: recentStamp(file), name, requests, workflow: assignment.workflow.name, signal };
    const ending = await services.threads.run({ ...order, context: { ...context, with: given } });
    const answer = await answerOf(ending, action, step, signal);
    if ('failure' in answer) suspectModule(file);
    return answer;
  }

  return {
    describe: () => ({ call: `${module}#${name}`, ...givenTo(context) }),
    start: (signal) =>
      withFileCopies(step, context.with, (given) => withLlm(step, signal, (llm) => run(given, llm, signal))),
  };
}

/** The output with a file in each place where the function returned bytes. */
async function withFiles(output: Json, files: ReturnedBytes[], step: Step): Promise<Answer> {
  const root = { output };
  for (const { path: at, bytes, ...label } of files) {
    const kept = await keepFile(step, [bytes], label);
    if ('failure' in kept) return kept;
    const keys = ['output', ...at];
    keys.slice(0, -1).reduce((holder, key) => holder[key], Object(root))[keys.at(-1) as string] = kept.output;
  }
  return root;
}

async function answerOf(
  ending: Ending,
  { module, name }: CallAction,
  step: Step,
  signal: AbortSignal,
): Promise<Answer> {
  const { scope } = step;
  switch (ending.type) {
    case 'returned':
      // Quotes and escapes make a text up to six times as long, and it is measured without them.
      return ending.json.length > scope.limits.valueBytes * 6 + 2
        ? { failure: overLimit(tooLarge('The output', scope.limits)), reads: ending.reads }
        : { ...(await withFiles(parseJson(ending.json), ending.files, step)), reads: ending.reads };
    case 'unwritable':
      return { failure: overLimit(`The output cannot be written as JSON: ${ending.why}.`), reads: ending.reads };
    case 'threw':
      return { failure: thrownFailure(ending.name, ending.details), reads: ending.reads };
    case 'unloadable':
      return { failure: cannotStart(`Cannot load ${module}: ${ending.why}`) };
    case 'missing':
      return { failure: cannotStart(`${module} exports no function ${quote(name)}.${suggest(name, ending.exported)}`) };
    case 'withdrawn':
      return { failure: interrupted(signal, false) };
    case 'aborted':
      return { failure: interrupted(signal, ending.started) };
    case 'fatal':
      return {
        failure: ending.started
          ? { kind: 'ACTION_FAILED', message: `The function ${ending.cause}.` }
          : cannotStart(`Cannot load ${module}: it ${ending.cause}.`),
      };
    case 'cutOff':
      return { failure: cutOff(ending.cause, ending.started) };
  }
}

function cutOff(cause: string, started: boolean): Failure {
  const message = `${cause}, so this step ${started ? 'was cut off, and may have done any part of its work' : 'did not start'}.`;
  return started
    ? { kind: 'OUTCOME_UNKNOWN', message, cutOff: true }
    : { kind: 'ACTION_FAILED', message, cutOff: true, didNothing: true };
}
