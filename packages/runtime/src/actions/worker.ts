import type { JsonObject, WorkerAction } from '@reweave/engine';
import type { TaskResult } from '../tasks/tasks.ts';
import { revealed } from '../values/references.ts';
import { digestOf, withGiven } from './context.ts';
import { interrupted, reportedFailure, secretChanged } from './failures.ts';
import { pathsIn } from './file-copies.ts';
import type { Answer, Prepared, Step } from './step.ts';

export function prepareWorker({ queue }: WorkerAction, step: Step): Prepared {
  const { context, purpose, job, assignment, services, redactor } = step;
  if (pathsIn(context.with).size > 0)
    throw new Error('A worker may be on another machine, so it cannot be given a path. Give it the file, to download.');
  return {
    describe: () => withGiven({ worker: queue }, context),
    outlivesProcess: true,
    async start({ signal }): Promise<Answer> {
      const { runId, fence, onQueued } = assignment;
      const stored = redactor.json(context as JsonObject);
      // A person may supply several outputs within one attempt, and each needs a check of its own.
      const work = [context.idempotencyKey, purpose, job.attempt, stored.output];
      // A replay that has kept its key must not meet the task of the run before it.
      const id = digestOf(...work, ...(job.keyRunId ? [runId] : [])).slice(0, 32);
      const result = await services.tasks.dispatch({ id, queue, runId, fence, context: stored, onQueued }, signal);
      return answerOf(revealed(result, services.settings), queue, signal);
    },
  };
}

function answerOf(result: TaskResult, queue: string, signal: AbortSignal): Answer {
  switch (result.type) {
    case 'completed':
      return { output: result.output, scores: result.scores };
    case 'failed': {
      if ('unrevealed' in result) return { failure: secretChanged(String(result.failure)) };
      // A worker may pass the object with or without the wrapper that stdout needs.
      const details = Object(result.failure).failure ?? result.failure;
      return { failure: reportedFailure({ kind: 'ACTION_FAILED', message: 'The worker failed the task.' }, details) };
    }
    case 'expired':
      return {
        failure: {
          kind: 'OUTCOME_UNKNOWN',
          message: `A worker of the queue ${queue} claimed the task and fell silent.`,
        },
      };
    case 'withdrawn': {
      const failure = interrupted(signal, result.claimed);
      return {
        failure: result.claimed
          ? failure
          : { ...failure, message: `${failure.message} No worker of the queue ${queue} claimed it.` },
      };
    }
  }
}
