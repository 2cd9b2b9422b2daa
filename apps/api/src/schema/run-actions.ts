import { type Request, ReweaveError } from '@reweave/engine';
import type { Context } from '../context.ts';
import type { RunRecord } from '../records.ts';
import { builder, found } from './builder.ts';
import { BulkResult, inBulk } from './bulk.ts';
import { checkSize } from './paging.ts';
import { Run } from './refs.ts';
import { RunFilter, runsWhere, UNFINISHED } from './run-queries.ts';

const MOST_IDS = 10_000;

const StartRunInput = builder.inputType('StartRunInput', {
  description: 'What to run.',
  fields: (t) => ({
    workflow: t.string({ required: true, description: "The name of one of the project's workflows." }),
    input: t.field({ type: 'JSON', description: "It must fit the workflow's `inputSchema`." }),
    idempotencyKey: t.string({ description: 'Starting a workflow twice with one key gives one run.' }),
  }),
});

const id = builder.args((t) => ({ id: t.id({ required: true, description: "The run's id." }) }));
const reason = builder.args((t) => ({ reason: t.string({ description: 'Why, for the record.' }) }));
const node = builder.args((t) => ({
  runId: t.id({ required: true, description: "The run's id." }),
  nodeId: t.string({ required: true, description: "The node's id." }),
}));

async function send(context: Context, action: string, runId: string, request: Request): Promise<void> {
  await context.runtime.runs.request(runId, request);
  const details = 'nodeId' in request ? { nodeId: request.nodeId } : undefined;
  await context.audit({ action, subject: runId, reason: 'reason' in request ? request.reason : undefined, details });
}

async function ask(context: Context, action: string, runId: string, request: Request): Promise<RunRecord> {
  await send(context, action, runId, request);
  return found(await context.loaders.run.load(runId), 'run', runId);
}

builder.mutationFields((t) => ({
  startRun: t.field({
    type: Run,
    description: 'Starts a run, and answers once it is stored. `LIMIT_EXCEEDED` if too many runs are queued.',
    args: { input: t.arg({ type: StartRunInput, required: true, description: 'What to run.' }) },
    resolve: async (
      _,
      { input: { workflow, input, idempotencyKey } },
      { runtime, catalog, viewer, loaders, audit },
    ) => {
      const options = { input, idempotencyKey: idempotencyKey ?? undefined, startedBy: viewer.name };
      const runId = await runtime.runs.start(catalog.get(workflow), options);
      await audit({ action: 'startRun', subject: runId, details: { workflow } });
      return found(await loaders.run.load(runId), 'run', runId);
    },
  }),
  cancelRun: t.field({
    type: Run,
    description: 'Ends what is in flight, and undoes the side effects. The run may still be compensating on return.',
    args: { ...id, ...reason },
    resolve: (_, args, context) =>
      ask(context, 'cancelRun', args.id, { type: 'cancel', by: context.viewer.name, reason: args.reason ?? undefined }),
  }),
  cancelRuns: t.field({
    type: BulkResult,
    description: 'Cancels many runs. Give either `ids` or `filter`.',
    args: {
      ids: t.arg.idList({ description: 'These runs.' }),
      filter: t.arg({ type: RunFilter, description: 'Every unfinished run that meets this.' }),
      ...reason,
    },
    resolve: async (_, { ids, filter, reason }, context) => {
      if (!ids === !filter) throw new ReweaveError('BAD_USER_INPUT', 'Give either ids or a filter.');
      checkSize('The number of ids', ids?.length ?? 0, MOST_IDS);
      const where = { AND: [runsWhere(filter), { status: { in: UNFINISHED } }] };
      const runIds = ids ?? (await context.db.run.findMany({ where, select: { id: true } })).map((run) => run.id);
      const request: Request = { type: 'cancel', by: context.viewer.name, reason: reason ?? undefined };
      return inBulk([...new Set(runIds)], (runId) => send(context, 'cancelRuns', runId, request));
    },
  }),
  compensateRun: t.field({
    type: Run,
    description: "Undoes a finished run's side effects, or tries its stuck undos again.",
    args: { ...id, ...reason },
    resolve: (_, args, context) =>
      ask(context, 'compensateRun', args.id, {
        type: 'compensate',
        by: context.viewer.name,
        reason: args.reason ?? undefined,
      }),
  }),
  retryNode: t.field({
    type: Run,
    description: "Cuts a node's back-off short.",
    args: node,
    resolve: (_, { runId, nodeId }, context) =>
      ask(context, 'retryNode', runId, { type: 'retryNow', nodeId, by: context.viewer.name }),
  }),
  flagOutput: t.field({
    type: Run,
    description:
      "Flags an output of a finished run as wrong. That opens an escalation, and counts in the skill's accuracy.",
    args: { ...node, reason: t.arg.string({ required: true, description: 'What is wrong with it.' }) },
    resolve: (_, { runId, nodeId, reason }, context) =>
      ask(context, 'flagOutput', runId, { type: 'flag', nodeId, reason, by: context.viewer.name }),
  }),
}));
