import { type Json, parseJson, ReweaveError } from '@reweave/engine';
import { digest } from '../access/secret.ts';
import { messageOf } from '../files/wording.ts';
import type { Limits, Settings } from '../settings/settings.ts';
import { storedWorkflow } from '../store/runs.ts';
import { runOfClaim } from '../store/tasks.ts';
import { toJson } from '../values/json-values.ts';
import { redactorFor } from '../values/redactor.ts';
import { revealed } from '../values/references.ts';
import { isScores, MOST_SCORES } from '../values/scores.ts';
import type { TaskServices } from './run-side.ts';
import type { TaskResult } from './tasks.ts';
import { type ClaimedTask, finish } from './worker-side.ts';

export function completion(output: Json, given: Json | undefined, limits: Limits): TaskResult {
  const scores = given === undefined ? undefined : toJson(given, 'The quality vector', limits);
  if (scores !== undefined && !isScores(scores)) {
    throw new ReweaveError(
      'BAD_USER_INPUT',
      `scores must be an object of numbers from 0 to 1, as in { "accuracy": 0.9 }, and at most ${MOST_SCORES} of them.`,
    );
  }
  return { type: 'completed', output: toJson(output, 'The output', limits), scores };
}

/** An answer waits in the store for its run's owner, so it is put in its stored form first. */
export async function withoutSecrets(
  services: TaskServices,
  settings: Settings,
  token: string,
  result: TaskResult,
): Promise<TaskResult> {
  const runId = await runOfClaim(services, digest(token));
  const source = runId && (await storedWorkflow(services.database, runId));
  if (!source) return result;
  const redactor = redactorFor(parseJson(source), settings);
  if (result.type === 'failed') return { ...result, failure: redactor.json(result.failure) };
  if (result.type !== 'completed') return result;
  return { ...result, output: redactor.json(result.output), scores: redactor.json(result.scores) };
}

/** Gives workers true values. A task whose secret has changed since it was queued is ended instead. */
export async function withSecrets(
  services: TaskServices,
  settings: Settings,
  tasks: ClaimedTask[],
): Promise<ClaimedTask[]> {
  const given: ClaimedTask[] = [];
  for (const task of tasks) {
    try {
      given.push({ ...task, context: revealed(task.context, settings) });
    } catch (error) {
      const result = { type: 'failed' as const, failure: messageOf(error), unrevealed: true };
      await finish(services, task.token, result);
    }
  }
  return given;
}
