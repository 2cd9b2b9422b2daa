import { type Request, ReweaveError } from '@reweave/engine';
import { storedKey } from '@reweave/runtime';
import type { ApiContext } from '../context.ts';
import { inBulk } from '../decisions/in-bulk.ts';
import { found, notFound } from '../found.ts';
import { ofRun, ofWorkflow, SCOPED } from '../guards/scoping.ts';
import { withoutNulls } from '../lists/filters.ts';
import { checkSize } from '../lists/paging.ts';
import type { RunRecord } from '../records.ts';
import { findRuns } from '../search/find-runs.ts';
import { builder } from './builder.ts';
import { BulkResult } from './bulk.ts';
import { Run } from './refs.ts';
import { RunFilter } from './run-queries.ts';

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

async function ask(context: ApiContext, action: string, runId: string, request: Request): Promise<RunRecord> {
  await context.runtime.runs.request(runId, request);
  const run = found(await context.loaders.run.load(runId), 'run', runId);
  const details = { workflow: run.workflow, ...('nodeId' in request && { nodeId: request.nodeId }) };
  const reason = 'reason' in request ? request.reason : undefined;
  await context.audit({ action, subject: runId, reason, details }, [runId]);
  return run;
}

async function unfinishedIds(
  { runtime, scope }: ApiContext,
  filter?: typeof RunFilter.$inferInput | null,
): Promise<string[]> {
  return (await findRuns(runtime.store, { ...withoutNulls(filter), within: scope.workflows })).unfinishedIds();
}

async function withinScope({ scope, loaders }: ApiContext, runIds: string[]): Promise<string[]> {
  if (!scope.workflows) return runIds;
  const runs = await Promise.all(runIds.map((id) => loaders.run.load(id)));
  return runs.flatMap((run) => run?.id ?? []);
}

builder.queryField('unfinishedRunIds', (t) =>
  t.idList({
    extensions: SCOPED,
    description: `The unfinished runs that meet a filter, newest first, to show and then pass to \`cancelRuns\`. \`LIMIT_EXCEEDED\` above ${MOST_IDS}.`,
    args: { filter: t.arg({ type: RunFilter, description: 'Which runs.' }) },
    resolve: async (_, { filter }, context) => {
      const ids = await unfinishedIds(context, filter);
      checkSize('The number of such runs', ids.length, MOST_IDS);
      return ids.sort().reverse();
    },
  }),
);

builder.mutationFields((t) => ({
  startRun: t.field({
    extensions: ofWorkflow('input.workflow'),
    type: Run,
    description: 'Starts a run, and answers once it is stored. `LIMIT_EXCEEDED` if too many runs are queued.',
    args: { input: t.arg({ type: StartRunInput, required: true, description: 'What to run.' }) },
    resolve: async (
      _,
      { input: { workflow, input, idempotencyKey } },
      { runtime, db, catalog, viewer, loaders, audit },
    ) => {
      const repeated =
        idempotencyKey && (await db.run.count({ where: { workflow, idempotencyKey: storedKey(idempotencyKey) } })) > 0;
      const options = {
        input,
        idempotencyKey: idempotencyKey ?? undefined,
        startedBy: viewer.name,
        uploadedBy: viewer.name,
      };
      const runId = await runtime.runs.start(catalog.get(workflow), options);
      if (!repeated) await audit({ action: 'startRun', subject: runId, details: { workflow } });
      return found(await loaders.run.load(runId), 'run', runId);
    },
  }),
  cancelRun: t.field({
    extensions: ofRun('id'),
    type: Run,
    description: 'Ends what is in flight, and undoes the side effects. The run may still be compensating on return.',
    args: { ...id, ...reason },
    resolve: (_, args, context) =>
      ask(context, 'cancelRun', args.id, { type: 'cancel', by: context.viewer.name, reason: args.reason ?? undefined }),
  }),
  cancelRuns: t.field({
    extensions: SCOPED,
    type: BulkResult,
    description: 'Cancels many runs. Give either `ids` or `filter`.',
    args: {
      ids: t.arg.idList({
        description: 'Exactly these runs. Use it for a set that a person was shown: see `unfinishedRunIds`.',
      }),
      filter: t.arg({ type: RunFilter, description: 'Every unfinished run that meets this when the request arrives.' }),
      ...reason,
    },
    resolve: async (_, { ids, filter, reason }, context) => {
      if (!ids === !filter) throw new ReweaveError('BAD_USER_INPUT', 'Give either ids or a filter.');
      checkSize('The number of ids', ids?.length ?? 0, MOST_IDS);
      const runIds = ids ?? (await unfinishedIds(context, filter));
      const allowed = new Set(ids ? await withinScope(context, ids) : runIds);
      // Each run stores the reason, which may quote a secret of another.
      const masked = reason && (await context.masked(reason, [...allowed]));
      const request: Request = { type: 'cancel', by: context.viewer.name, reason: masked ?? undefined };
      return inBulk([...new Set(runIds)], async (runId) => {
        if (!allowed.has(runId)) throw notFound('run', runId);
        await ask(context, 'cancelRuns', runId, request);
      });
    },
  }),
  compensateRun: t.field({
    extensions: ofRun('id'),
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
    extensions: ofRun('runId'),
    type: Run,
    description: "Cuts a node's back-off short.",
    args: node,
    resolve: (_, { runId, nodeId }, context) =>
      ask(context, 'retryNode', runId, { type: 'retryNow', nodeId, by: context.viewer.name }),
  }),
  flagOutput: t.field({
    extensions: ofRun('runId'),
    type: Run,
    description:
      "Flags an output of a finished run as wrong. That opens an escalation, and counts in the skill's accuracy.",
    args: { ...node, reason: t.arg.string({ required: true, description: 'What is wrong with it.' }) },
    resolve: (_, { runId, nodeId, reason }, context) => {
      if (!reason.trim())
        throw new ReweaveError('BAD_USER_INPUT', 'The reason is blank. Say what is wrong with the output.');
      return ask(context, 'flagOutput', runId, {
        type: 'flag',
        nodeId,
        reason: reason.trim(),
        by: context.viewer.name,
      });
    },
  }),
}));
