import type { ReplayPreview as Preview, ReplayRequest } from '@reweave/runtime';
import type { ApiContext } from '../context.ts';
import { found } from '../found.ts';
import { SCOPED } from '../guards/scoping.ts';
import { withoutNulls } from '../lists/filters.ts';
import { builder } from './builder.ts';
import { checkLetters, DeadLetterFilter, letterFilter } from './dead-letter.ts';
import { enumOf } from './enums.ts';
import { DeadLetter } from './refs.ts';

const ReplayInput = builder.inputType('ReplayInput', {
  description: 'Which dead letters to replay, and how. Give `ids` or `filter`.',
  fields: (t) => ({
    ids: t.idList({ description: 'These dead letters.' }),
    filter: t.field({ type: DeadLetterFilter, description: 'Those that meet this.' }),
    perSecond: t.float({ description: 'How many to start each second.' }),
    plan: t.string({
      description:
        'The `plan` of its preview. Then it does only what that showed, and is refused with `CONFLICT` if that is out of date.',
    }),
    input: t.field({
      type: 'JSON',
      description: "Stands in for each run's input. A step whose work it changes runs again.",
    }),
  }),
});

export const replayArguments = builder.args((t) => ({
  input: t.field({ type: ReplayInput, required: true, description: 'What to replay.' }),
}));

export async function replayRequest(
  input: typeof ReplayInput.$inferInput,
  context: ApiContext,
): Promise<ReplayRequest> {
  const { filter, ...rest } = withoutNulls(input);
  await checkLetters(rest.ids ?? [], context);
  return { ...rest, filter: filter && letterFilter(filter, context), by: context.viewer.name };
}

const ReplayAction = enumOf(
  'ReplayAction',
  ['RUN', 'COMPENSATE', 'SKIP'],
  'Start a new run, try stuck undos again, or do nothing.',
);

const ReplayPlan = builder.objectRef<Preview['items'][number]>('ReplayPlan').implement({
  description: 'What a replay would do for one dead letter.',
  fields: (t) => ({
    deadLetter: t.field({
      type: DeadLetter,
      description: 'The letter.',
      resolve: async ({ letterId }, _, { loaders }) =>
        found(await loaders.deadLetter.load(letterId), 'dead letter', letterId),
    }),
    action: t.expose('action', { type: ReplayAction, description: 'What would be done.' }),
    reason: t.exposeString('reason', { nullable: true, description: 'Why it would be skipped.' }),
    reusedNodeIds: t.exposeStringList('reused', { description: 'The nodes whose results would stand.' }),
    rerunNodeIds: t.exposeStringList('rerun', { description: 'The nodes that would run.' }),
    awaitingNodeIds: t.exposeStringList('awaitsApproval', {
      description:
        'The nodes whose side effects stand. They run again only if their work has changed and a person approves.',
    }),
    warnings: t.exposeStringList('warnings', { description: 'What a person should know first.' }),
    definitionChanged: t.exposeBoolean('definitionChanged', { description: 'The workflow has been edited since.' }),
  }),
});

const ReplayPreview = builder.objectRef<Preview>('ReplayPreview').implement({
  description: 'What a replay would do.',
  fields: (t) => ({
    matched: t.exposeInt('total', { description: 'The dead letters that the request names.' }),
    total: t.exposeInt('replayable', { description: 'Those of them that can be replayed.' }),
    unknownOutcomes: t.exposeInt('unknownOutcomes', {
      description: 'Those that would repeat an action which may already have had its effect.',
    }),
    plan: t.exposeString('plan', { description: 'A digest of all this, for `replayDeadLetters`.' }),
    items: t.expose('items', { type: [ReplayPlan], description: 'The first 200.' }),
  }),
});

builder.queryField('replayPreview', (t) =>
  t.field({
    extensions: SCOPED,
    type: ReplayPreview,
    description: 'What `replayDeadLetters` would do with the same input. It changes nothing.',
    args: replayArguments,
    resolve: async (_, { input }, context) => context.deadLetters.preview(await replayRequest(input, context)),
  }),
);
