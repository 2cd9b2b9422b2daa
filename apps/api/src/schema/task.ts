import { ReweaveError } from '@reweave/engine';
import {
  type ClaimedTask,
  listWorkerQueues,
  MAX_POLL_MS,
  type TaskQueue,
  verbatim,
  type WorkerQueueReport,
} from '@reweave/runtime';
import type { ApiContext } from '../context.ts';
import { forRoles } from '../guards/root-fields.ts';
import { SCOPED, WHOLE_TENANT } from '../guards/scoping.ts';
import { checkSize } from '../lists/paging.ts';
import { builder } from './builder.ts';

const QUEUE_NAME_LENGTH = 200;

const Task = builder.objectRef<ClaimedTask>('Task').implement({
  description: 'One attempt at a `worker` step, held by the worker that claimed it.',
  fields: (t) => ({
    token: t.exposeString('token', { description: 'Proves the claim to the other three mutations.' }),
    context: t.expose('context', {
      type: 'JSON',
      description:
        "The action's context: `runId`, `nodeId`, `input`, `needs`, `with`, `attempt`, `idempotencyKey` and more.",
    }),
    expiresAt: t.expose('expiresAt', { type: 'DateTime', description: 'When the claim ends without a heartbeat.' }),
  }),
});

const WorkerQueue = builder.objectRef<WorkerQueueReport>('WorkerQueue').implement({
  description: 'A queue that outside workers poll.',
  fields: (t) => ({
    name: t.exposeString('name', { description: "As in a node's `worker`." }),
    queued: t.exposeInt('queued', { description: 'The tasks that wait for a worker.' }),
    claimed: t.exposeInt('claimed', { description: 'The tasks that workers hold.' }),
    oldestQueuedAt: t.expose('oldestQueuedAt', {
      type: 'DateTime',
      nullable: true,
      description: 'Since when the first of them has waited.',
    }),
    lastPollAt: t.expose('lastPollAt', { type: 'DateTime', nullable: true, description: 'When it was last polled.' }),
    lastPolledBy: t.exposeString('lastPolledBy', { nullable: true, description: 'The name of the token that did so.' }),
    unattended: t.exposeBoolean('unattended', {
      description: 'Tasks wait, and no worker holds one or has polled in the last minute.',
    }),
  }),
});

builder.queryField('workerQueues', (t) =>
  t.field({
    extensions: WHOLE_TENANT,
    type: [WorkerQueue],
    description: 'The queues that have tasks or were polled lately, by name.',
    resolve: (_, __, { runtime }) => listWorkerQueues(runtime.store),
  }),
);

async function mayAnswer({ scope, runtime }: ApiContext, token: string): Promise<boolean> {
  return !scope.workflows || scope.has(await runtime.tasks.workflowOf(token));
}

async function answer(context: ApiContext, token: string, give: (tasks: TaskQueue) => Promise<void>): Promise<boolean> {
  if (!(await mayAnswer(context, token))) throw new ReweaveError('NOT_FOUND', 'No task has this token.');
  await give(context.runtime.tasks);
  return true;
}

const extensions = { ...forRoles('WORKER', 'ADMIN'), ...SCOPED };
const token = builder.args((t) => ({ token: t.string({ required: true, description: "The task's token." }) }));

builder.mutationFields((t) => ({
  claimTasks: t.field({
    type: [Task],
    extensions,
    description: 'Takes the oldest tasks of a queue. For workers and admins.',
    args: {
      queue: t.arg.string({ required: true, description: "The queue's name." }),
      max: t.arg.int({ description: 'The most to take. The default is 1.' }),
      waitMs: t.arg.int({ description: `How long to wait if there is none, up to ${MAX_POLL_MS}. The default is 0.` }),
    },
    resolve: async (_, { queue, max, waitMs }, { runtime, settings, viewer, signal, scope, allowance }) => {
      if (max === 0) throw new ReweaveError('BAD_USER_INPUT', 'max must be at least 1.');
      checkSize("The length of the queue's name", queue.length, QUEUE_NAME_LENGTH);
      // An earlier field of this request has filled the answer.
      if (allowance.room <= 0) return [];
      const claimed = await runtime.tasks.claim({
        queue,
        max: checkSize('max', max ?? 1, settings.limits.pageSize),
        room: allowance.room,
        waitMs: checkSize('waitMs', waitMs ?? 0, MAX_POLL_MS),
        by: viewer.name,
        workflows: scope.workflows,
        signal,
      });
      const tasks = claimed.map((task) => ({ ...task, context: verbatim(task.context) }));
      for (const { context, size } of tasks) allowance.payAhead(context, size);
      return tasks;
    },
  }),
  heartbeatTask: t.boolean({
    extensions,
    description: 'Renews a claim. False if the task has ended, so the worker should stop. For workers and admins.',
    args: token,
    resolve: async (_, { token }, context) =>
      (await mayAnswer(context, token)) && context.runtime.tasks.heartbeat(token),
  }),
  completeTask: t.boolean({
    extensions,
    description: "Gives a task's output. A late or repeated answer gets `CONFLICT`. For workers and admins.",
    args: {
      ...token,
      output: t.arg({ type: 'JSON', description: "It goes through the node's gate." }),
      scores: t.arg({ type: 'JSON', description: 'A quality vector: an object of numbers from 0 to 1.' }),
    },
    resolve: (_, { token, output, scores }, context) =>
      answer(context, token, (tasks) => tasks.complete(token, output ?? null, scores ?? undefined)),
  }),
  failTask: t.boolean({
    extensions,
    description: 'Reports that a task failed. A late or repeated answer gets `CONFLICT`. For workers and admins.',
    args: {
      ...token,
      failure: t.arg({
        type: 'JSON',
        required: true,
        description: 'An object with `message`, and perhaps `kind`, `blockedOn`, `blame` and `topic`.',
      }),
    },
    resolve: (_, { token, failure }, context) => answer(context, token, (tasks) => tasks.fail(token, failure ?? null)),
  }),
}));
