import {
  findRecall,
  type RecallPreview as Preview,
  previewRecall,
  type Recall as RecallRecord,
  type RecallSelection,
  type RecallRefusal as Refusal,
  type RecalledRun as RunRecord,
  recallsOf,
  redoRecall,
  startRecall,
  stopRecall,
} from '@reweave/runtime';
import type { ApiContext } from '../context.ts';
import { found } from '../found.ts';
import { ofWorkflow, SCOPED } from '../guards/scoping.ts';
import { withoutNulls } from '../lists/filters.ts';
import { deciderOf } from './approvers.ts';
import { builder } from './builder.ts';
import { enumOf } from './enums.ts';
import { SideEffect } from './run-lists.ts';

const RecallInput = builder.inputType('RecallInput', {
  description: 'Which outputs. Give a span of time, of which one end may be open, or `runIds`.',
  fields: (t) => ({
    workflow: t.string({ required: true, description: "The workflow's name." }),
    nodeId: t.string({
      required: true,
      description: 'A node as written, which stands for all its items, or one item.',
    }),
    from: t.field({ type: 'DateTime', description: 'Those produced since then.' }),
    to: t.field({ type: 'DateTime', description: 'Those produced up to then.' }),
    runIds: t.idList({ description: 'Those of these runs.' }),
  }),
});

const RecalledOutput = builder.objectRef<RunRecord['outputs'][number]>('RecalledOutput').implement({
  description: 'An output that a recall would flag.',
  fields: (t) => ({
    nodeId: t.exposeString('nodeId', { description: 'Its node, or its item.' }),
    output: t.expose('output', { type: 'JSON', nullable: true, description: 'What it is.' }),
    at: t.expose('at', { type: 'DateTime', description: 'When it was produced.' }),
  }),
});

const RecalledRun = builder.objectRef<RunRecord>('RecalledRun').implement({
  description: 'What a recall comes to in one run.',
  fields: (t) => ({
    runId: t.exposeID('runId', { description: 'The run.' }),
    title: t.exposeString('title', { nullable: true, description: 'Its title.' }),
    outputs: t.expose('outputs', { type: [RecalledOutput], description: 'What would be flagged.' }),
    builtOnNodeIds: t.exposeStringList('builtOn', { description: 'All that was built on those.' }),
    sideEffects: t.expose('effects', { type: [SideEffect], description: 'Those of all these nodes that stand.' }),
    obstacle: t.exposeString('obstacle', { nullable: true, description: 'Why it could be flagged and not redone.' }),
  }),
});

const RecallPreview = builder.objectRef<Preview>('RecallPreview').implement({
  description: 'What a recall would flag, and what follows from that.',
  fields: (t) => ({
    runCount: t.exposeInt('runCount', { description: 'The runs that have such an output.' }),
    outputCount: t.exposeInt('outputCount', { description: 'The outputs.' }),
    undoableEffects: t.exposeInt('undoableEffects', { description: 'The side effects that can be undone.' }),
    permanentEffects: t.exposeInt('permanentEffects', { description: 'Those that cannot, and may happen again.' }),
    runs: t.expose('runs', { type: [RecalledRun], description: 'The first 1,000, oldest first.' }),
    leftOut: t.exposeStringList('leftOut', {
      description: 'The outputs that match and would not be flagged, and why.',
    }),
    plan: t.exposeString('plan', { description: 'A digest of all this, for `startRecall`.' }),
  }),
});

const RecallStatus = enumOf(
  'RecallStatus',
  ['FLAGGING', 'FLAGGED', 'REDOING', 'REDONE'],
  '`FLAGGED`: it waits for a decision. `REDONE`: each of its runs has had its turn.',
);

const RecallRefusal = builder.objectRef<Refusal>('RecallRefusal').implement({
  description: 'A run that could not be flagged or redone.',
  fields: (t) => ({
    runId: t.exposeID('runId', { description: 'The run.' }),
    message: t.exposeString('message', { description: 'Why not.' }),
  }),
});

const Recall = builder.objectRef<RecallRecord>('Recall').implement({
  description: 'Outputs of one node that were flagged together. Their redoing survives a restart.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'That of its incident too.' }),
    workflow: t.exposeString('workflow', { description: 'Its workflow.' }),
    nodeId: t.exposeString('nodeId', { description: 'Its node.' }),
    reason: t.exposeString('reason', { description: 'What is wrong with the outputs.' }),
    status: t.expose('status', { type: RecallStatus, description: 'Where it stands.' }),
    outputs: t.exposeInt('outputs', { description: 'The outputs that it flagged.' }),
    open: t.exposeInt('open', { description: 'Those that are still flagged.' }),
    runs: t.exposeInt('runs', { description: 'The runs that they belong to.' }),
    completed: t.exposeInt('completed', { description: 'Those that have no flag left, and have completed.' }),
    refusals: t.expose('refusals', { type: [RecallRefusal], description: 'The first 100.' }),
    startedBy: t.exposeString('startedBy', { description: 'Who flagged them.' }),
    startedAt: t.expose('startedAt', { type: 'DateTime', description: 'When they did.' }),
    decidedBy: t.exposeString('decidedBy', { nullable: true, description: 'Who had them redone.' }),
    perSecond: t.exposeFloat('perSecond', { nullable: true, description: 'How many runs it begins each second.' }),
  }),
});

const input = builder.args((t) => ({
  input: t.field({ type: RecallInput, required: true, description: 'Which outputs.' }),
}));
const recallId = builder.args((t) => ({ id: t.id({ required: true, description: "The recall's id." }) }));

function selectionOf({ workflow, nodeId, ...rest }: typeof RecallInput.$inferInput): RecallSelection {
  return { ...withoutNulls(rest), workflow, nodeId };
}

async function visible({ runtime, scope }: ApiContext, id: string): Promise<RecallRecord | null> {
  const recall = await findRecall(runtime.store, id);
  return recall && scope.has(recall.workflow) ? recall : null;
}

builder.queryFields((t) => ({
  recallPreview: t.field({
    extensions: ofWorkflow('input.workflow'),
    type: RecallPreview,
    description: "Lists a node's outputs, all that was built on them, and their side effects. It changes nothing.",
    args: input,
    resolve: (_, args, { runtime }) => previewRecall(runtime, selectionOf(args.input)),
  }),
  recall: t.field({
    extensions: SCOPED,
    type: Recall,
    nullable: true,
    description: 'One recall, or null if there is none with this id.',
    args: recallId,
    resolve: (_, { id }, context) => visible(context, id),
  }),
  recalls: t.field({
    extensions: SCOPED,
    type: [Recall],
    description: 'The last 20 recalls, newest first.',
    args: { workflow: t.arg.string({ description: 'Only those of this workflow.' }) },
    resolve: (_, { workflow }, { runtime, scope }) => recallsOf(runtime.store, scope.names(workflow)),
  }),
}));

builder.mutationFields((t) => ({
  startRecall: t.field({
    extensions: ofWorkflow('input.workflow'),
    type: Recall,
    description: 'Flags exactly what a preview listed, under one incident. `CONFLICT` if that is out of date.',
    args: {
      ...input,
      plan: t.arg.string({ required: true, description: 'That of the preview.' }),
      reason: t.arg.string({ required: true, description: 'What is wrong with the outputs.' }),
    },
    resolve: async (_, { input, plan, reason }, context) => {
      const request = { ...selectionOf(input), plan, reason: await context.masked(reason), by: context.viewer.name };
      return startRecall(context.runtime, request);
    },
  }),
  redoRecall: t.field({
    extensions: SCOPED,
    type: Recall,
    description:
      'Undoes and redoes all that it still has flagged, on the file as it is now. A side effect that cannot be undone may happen again.',
    args: {
      ...recallId,
      perSecond: t.arg.float({ description: 'How many runs to begin each second. Default 10.' }),
      note: t.arg.string({ description: 'Why, for the record.' }),
    },
    resolve: async (_, { id, ...rest }, context) => {
      found(await visible(context, id), 'recall', id);
      const { perSecond, note } = withoutNulls(rest);
      const decision = { ...(await deciderOf(context)), perSecond, note: note && (await context.masked(note)) };
      return redoRecall(context.runtime, id, decision);
    },
  }),
  stopRecall: t.field({
    extensions: SCOPED,
    type: Recall,
    description: 'Redoes no more of its runs. Those that have begun go on, and the rest stay flagged.',
    args: recallId,
    resolve: async (_, { id }, context) => {
      found(await visible(context, id), 'recall', id);
      const recall = await stopRecall(context.runtime.store, id);
      const { workflow, nodeId, outputs: count } = recall;
      await context.audit({ action: 'stopRecall', subject: id, details: { workflow, nodeId, count } });
      return recall;
    },
  }),
}));
