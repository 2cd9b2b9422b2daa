import { isFinished, type RunHead, stringifyJson } from '@reweave/engine';
import type { BudgetView } from '@reweave/runtime';
import { builder } from './builder.ts';
import { RunStatus } from './enums.ts';
import { Run } from './refs.ts';
import { Wait } from './wait.ts';

export const Budget = builder.objectRef<BudgetView>('Budget').implement({
  description: 'What a run may spend. Null is no limit.',
  fields: (t) => ({
    usd: t.exposeFloat('usd', { nullable: true, description: 'On model calls.' }),
    tokens: t.exposeFloat('tokens', { nullable: true, description: 'Input and output tokens together.' }),
    timeMs: t.exposeFloat('timeMs', {
      nullable: true,
      description: 'Time spent paused, waiting or queued does not count.',
    }),
  }),
});

Run.implement({
  description: 'One execution of a workflow.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Ids sort by the time that their runs started.' }),
    workflow: t.exposeString('workflow', { description: "Its workflow's name." }),
    status: t.expose('status', { type: RunStatus, description: 'Where it stands.' }),
    input: t.field({
      type: 'JSON',
      nullable: true,
      description: 'What it was started with.',
      resolve: ({ id }, _, { loaders }) => loaders.input.load(id),
    }),
    output: t.field({
      type: 'JSON',
      nullable: true,
      description:
        "The workflow's `output`, or else the outputs of the nodes that nothing needs as written, by node id.",
      resolve: async ({ id, head }, _, { loaders }) =>
        (await loaders.records<RunHead>(id, [stringifyJson(head)]))[0]?.output,
    }),
    failureReason: t.exposeString('failureReason', { nullable: true, description: 'Why it failed or was cancelled.' }),
    costUsd: t.exposeFloat('costUsd', { description: 'What its model calls have cost.' }),
    costKnown: t.exposeBoolean('costKnown', {
      description: 'Whether `costUsd` is whole: false if a model has no price.',
    }),
    degraded: t.exposeBoolean('degraded', {
      description: 'It dropped an optional node, or kept a result built on a draft.',
    }),
    title: t.exposeString('title', { nullable: true, description: "The workflow's `title`, rendered for this run." }),
    awaitsTurn: t.exposeBoolean('awaitsTurn', { description: "It waits for its turn under its workflow's `limit`." }),
    idempotencyKey: t.exposeString('idempotencyKey', {
      nullable: true,
      description: 'The key that it was started with.',
    }),
    standing: t.exposeStringList('standing', {
      description: 'Once it has failed or been cancelled: the nodes whose side effects were not undone.',
    }),
    repairCostUsd: t.exposeFloat('repairCostUsd', { description: 'The part of that not spent on first tries.' }),
    tokens: t.exposeFloat('tokens', { description: 'The input and output tokens of its model calls.' }),
    budget: t.expose('budget', { type: Budget, description: 'Its limits, with any raise.' }),
    startedAt: t.expose('startedAt', { type: 'DateTime', description: 'When it was started.' }),
    finishedAt: t.expose('finishedAt', { type: 'DateTime', nullable: true, description: 'When it ended.' }),
    updatedAt: t.expose('updatedAt', { type: 'DateTime', description: 'When its last checkpoint was written.' }),
    startedBy: t.exposeString('startedBy', { nullable: true, description: 'Who started it.' }),
    rerunOf: t.exposeID('rerunOf', { nullable: true, description: 'The run that a person had run again as this one.' }),
    rerunFrom: t.exposeString('rerunFrom', { nullable: true, description: 'The node from which they did.' }),
    replayOf: t.exposeID('replayOf', { nullable: true, description: 'The run that this one replays.' }),
    level: t.exposeInt('level', {
      nullable: true,
      description: 'The highest level of the ladder at which something was done. Null if nothing was.',
    }),
    seq: t.exposeInt('seq', { description: "Its last event's number, for `changedSince` and `runEvents`." }),
    graphVersion: t.exposeInt('graphVersion', { description: 'Rises as repairs change its graph, from 0.' }),
    nodeCount: t.exposeInt('nodeCount', {
      description: 'The nodes in its graph now, with all items, rounds and inner nodes.',
    }),
    doneCount: t.exposeInt('doneCount', { description: 'Those that are done.' }),
    retryingCount: t.exposeInt('retryingCount', { description: 'Those that have failed and are being tried again.' }),
    waitsFor: t.field({
      type: [Wait],
      description: 'What its nodes wait for now, the soonest first. Of more than 20 it gives 20.',
      resolve: ({ id, status }, _, { loaders }) => (isFinished(status) ? [] : loaders.waits.load(id)),
    }),
    waitingCount: t.exposeInt('waitingCount', { description: 'Those that have an open escalation.' }),
  }),
});
