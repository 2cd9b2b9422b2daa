import path from 'node:path';
import { type CallAction, type Failure, type Json, type JsonObject, merged } from '@reweave/engine';
import { quote, suggest } from '../files/wording.ts';
import { tooLarge } from '../values/json-values.ts';
import { parseShared } from '../values/large-value.ts';
import { importStamps, suspectCode } from './code-stamp.ts';
import { withGiven } from './context.ts';
import { cannotStart, interrupted, overLimit, thrownFailure } from './failures.ts';
import { withFileCopies } from './file-copies.ts';
import { callInProcess } from './in-process.ts';
import { readFile, withFiles } from './keep-file.ts';
import { type Llm, withLlm } from './llm/from-function.ts';
import { recentStamp } from './module-stamp.ts';
import type { Answer, Prepared, Step } from './step.ts';
import type { Stop } from './stop.ts';
import type { Ending } from './threads/lane.ts';

type Export = { module: string; name: string };

export function prepareCall({ module, name }: CallAction, step: Step): Prepared {
  return module === undefined ? preparePlain(name, step) : prepareExport({ module, name }, step);
}

function preparePlain(place: string, step: Step): Prepared {
  const { context, assignment, services } = step;
  const run = services.functions?.of(assignment.workflow.name)?.get(place);
  // Only the check of a person's output comes here without it, as such a process starts no work of the run.
  const missing = `${place} is a function of the program that defines the workflow. Do this through that program.`;
  return {
    describe: () => withGiven({ call: place }, context),
    start: (stop) => (run ? callInProcess(run, step, stop) : { failure: cannotStart(missing) }),
  };
}

function prepareExport(action: Export, step: Step): Prepared {
  const { module, name } = action;
  const { context, assignment, services } = step;
  const file = path.resolve(step.directory, module);

  async function run(given: JsonObject, llm: Llm, stop: Stop): Promise<Answer> {
    const requests = {
      readFile: (claim: unknown) => readFile(claim, step),
      llm: llm as (request: unknown) => Promise<Json>,
    };
    const imports = importStamps(file);
    const ending = await services.threads.run({
      file,
      stamp: recentStamp(file),
      imports,
      name,
      context: given === context.with ? context : merged(context, { with: given }),
      requests,
      workflow: assignment.workflow.name,
      stop,
    });
    const answer = await answerOf(ending, action, step, stop);
    if ('failure' in answer) suspectCode([file, ...imports.keys()]);
    return answer;
  }

  return {
    describe: () => withGiven({ call: `${module}#${name}` }, context),
    start: (stop) => withFileCopies(step, context.with, (given) => withLlm(step, stop, (llm) => run(given, llm, stop))),
  };
}

async function answerOf(ending: Ending, { module, name }: Export, step: Step, stop: Stop): Promise<Answer> {
  const { scope } = step;
  switch (ending.type) {
    case 'returned':
      // Quotes and escapes make a text up to six times as long, and it is measured without them.
      return ending.json.length > scope.limits.valueBytes * 6 + 2
        ? { failure: overLimit(tooLarge('The output', scope.limits)), reads: ending.reads }
        : { reads: ending.reads, ...(await withFiles(parseShared(ending.json), ending.files, step)) };
    case 'unwritable':
      return { failure: overLimit(`The output cannot be written as JSON: ${ending.why}.`), reads: ending.reads };
    case 'threw':
      return { failure: thrownFailure(ending.name, ending.details), reads: ending.reads };
    case 'unloadable':
      return { failure: cannotStart(`Cannot load ${module}: ${ending.why}`) };
    case 'missing':
      return { failure: cannotStart(`${module} exports no function ${quote(name)}.${suggest(name, ending.exported)}`) };
    case 'withdrawn':
      return { failure: interrupted(stop, false) };
    case 'aborted':
      return { failure: interrupted(stop, ending.started) };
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
