import type { JsonObject, WorkerAction } from '@reweave/engine';
import type { TaskResult } from '../tasks/tasks.ts';
import { digestOf, givenTo } from './context.ts';
import { interrupted, reportedFailure } from './failures.ts';
import type { Answer, Prepared, Step } from './step.ts';

export function prepareWorker({ queue }: WorkerAction, step: Step): Prepared {
  const { context, purpose, job, assignment, services, redactor } = step;
  return {
    describe: () => ({ worker: queue, ...givenTo(context) }),
    outlivesProcess: true,
    async start(signal): Promise<Answer> {
      // A person may supply several outputs within one attempt, and each needs a check of its own.
      const id = digestOf(context.idempotencyKey, purpose, job.attempt, context.output).slice(0, 32);
      const { runId, fence } = assignment;
      const order = { id, queue, runId, fence, context: redactor.json(context as JsonObject) };
      return answerOf(await services.tasks.dispatch(order, signal), queue, signal);
    },
  };
}

function answerOf(result: TaskResult, queue: string, signal: AbortSignal): Answer {
  switch (result.type) {
    case 'completed':
      return { output: result.output, scores: result.scores, redacted: result.redacted };
    case 'failed': {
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
