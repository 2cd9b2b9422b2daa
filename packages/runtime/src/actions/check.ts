import { type Failure, type GateResult, isJsonObject, type Job, type Json } from '@reweave/engine';
import { messageOf } from '../files/wording.ts';
import { withTrueFiles } from '../values/file-values.ts';
import { toJson } from '../values/json-values.ts';
import { revealed } from '../values/references.ts';
import { attempt } from './carry-out.ts';
import { overLimit, presentable } from './failures.ts';
import { asRejection, readVerdict, schemaRejection, verdictSchema } from './gate.ts';
import { admit, admitScores, openStep, type Stage } from './stage.ts';
import type { Answer } from './step.ts';

export async function check(job: Job, output: Json, stage: Stage): Promise<GateResult> {
  const { check: action, minScores } = job.node;
  if (!action) return {};
  // A model is told which scores the node asks for. Code is not held to the schema: its answer is read as it is.
  const schema = action.type === 'llm' ? verdictSchema(Object.keys(minScores ?? {})) : undefined;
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
    const verdict = toJson(answer.output, 'The output', stage.services.settings.limits);
    // The complaint about anything else quotes its start, which could be half a secret.
    if (!isJsonObject(verdict) || typeof verdict.pass !== 'boolean') return readVerdict(stage.redactor.masked(verdict));
    // A worker can also pass scores beside its answer.
    return readVerdict({ ...verdict, scores: admitScores(verdict.scores ?? answer.scores, stage) });
  } catch (error) {
    return broken(overLimit(error));
  }
}

/** A person's output, in its stored form, goes through all that an action's would. */
export async function vet(job: Job, supplied: Json, stage: Stage): Promise<GateResult & { output: Json }> {
  const { services, assignment } = stage;
  let admitted: ReturnType<typeof admit>;
  try {
    const output = toJson(revealed(supplied, services.settings), 'The output', services.settings.limits);
    admitted = admit(await withTrueFiles(services.files, assignment.runId, output), stage);
  } catch (error) {
    return { output: null, rejection: { kind: 'INVALID_OUTPUT', message: messageOf(error) } };
  }
  const { plain, output } = admitted;
  const rejection = schemaRejection(job.node.schema, plain);
  return {
    output,
    ...(rejection ? { rejection: presentable(rejection, stage.redactor) } : await check(job, output, stage)),
  };
}
