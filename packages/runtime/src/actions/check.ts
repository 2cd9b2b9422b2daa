import type { Failure, GateResult, Job, Json } from '@reweave/engine';
import { messageOf } from '../files/wording.ts';
import { attempt } from './carry-out.ts';
import { overLimit, presentable } from './failures.ts';
import { asRejection, checkSchema, readVerdict, schemaRejection } from './gate.ts';
import { admit, openStep, type Stage } from './stage.ts';
import type { Answer } from './step.ts';

export async function check(job: Job, output: Json, stage: Stage): Promise<GateResult> {
  const { check: action, minScores } = job.node;
  if (!action) return {};
  // A model is told which scores the node asks for. Code is not held to the schema: its answer is read as it is.
  const schema = action.type === 'llm' ? checkSchema(Object.keys(minScores ?? {})) : undefined;
  const result = resultOf(
    await attempt(action, () => ({ ...openStep(stage, job, 'check', { output }), schema })),
    stage,
  );
  return result.rejection ? { ...result, rejection: presentable(result.rejection, stage.redactor) } : result;
}

function resultOf(answer: Answer, stage: Stage): GateResult {
  const broken = (failure: Failure): GateResult => ({
    rejection: asRejection({ ...failure, message: `The check could not judge the output: ${failure.message}` }),
  });
  if ('failure' in answer) return broken(answer.failure);
  try {
    const verdict = admit(answer.output, stage).output;
    // A worker can also pass scores beside its answer.
    return readVerdict(verdict, answer.scores === undefined ? undefined : admit(answer.scores, stage).output);
  } catch (error) {
    return broken(overLimit(error));
  }
}

/** A person's output goes through all that an action's would. */
export async function vet(job: Job, supplied: Json, stage: Stage): Promise<GateResult & { output: Json }> {
  let output: Json;
  try {
    ({ output } = admit(supplied, stage));
  } catch (error) {
    return { output: null, rejection: { kind: 'INVALID_OUTPUT', message: messageOf(error) } };
  }
  const rejection = schemaRejection(job.node.schema, output);
  return { output, ...(rejection ? { rejection } : await check(job, output, stage)) };
}
