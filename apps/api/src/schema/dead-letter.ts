import { ReweaveError } from '@reweave/engine';
import { deadLetterWhere, type DeadLetterFilter as Filter, repeatedLetters } from '@reweave/runtime';
import type { ApiContext } from '../context.ts';
import { found } from '../found.ts';
import { SCOPED } from '../guards/scoping.ts';
import { withoutNulls } from '../lists/filters.ts';
import { groupListing, tableListing } from '../lists/listings.ts';
import { paginate } from '../lists/paging.ts';
import { deadLetterRecord } from '../records.ts';
import { builder } from './builder.ts';
import { connectionOf, pageArguments } from './connection.ts';
import { DeadLetterCategory, FailureMode } from './enums.ts';
import { DeadLetter, Run } from './refs.ts';

const MOST_IDS = 10_000;

DeadLetter.implement({
  description: 'Work that failed for good, kept so that it can be replayed.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Unique among all runs.' }),
    runId: t.exposeID('runId', { nullable: true, description: 'The run that left it.' }),
    workflow: t.exposeString('workflow', { nullable: true, description: "That run's workflow." }),
    nodeId: t.exposeString('nodeId', { nullable: true, description: 'The node that failed.' }),
    at: t.expose('at', { type: 'DateTime', description: 'When it was written.' }),
    category: t.expose('category', { type: DeadLetterCategory, description: 'What kind of work it was.' }),
    mode: t.expose('mode', { type: FailureMode, description: 'How it failed.' }),
    message: t.exposeString('message', { description: 'What went wrong. Show it as text.' }),
    fingerprint: t.exposeString('fingerprint', { description: 'Shared by letters with one cause.' }),
    retryable: t.exposeBoolean('retryable', { description: 'Whether a replay can recover it.' }),
    recovered: t.exposeBoolean('recovered', {
      description: 'True only once the replayed work has succeeded, or for a crash that the run survived.',
    }),
    dismissedAt: t.expose('dismissedAt', { type: 'DateTime', nullable: true, description: 'When it was dismissed.' }),
    dismissedBy: t.exposeString('dismissedBy', { nullable: true, description: 'Who dismissed it.' }),
    dismissReason: t.exposeString('dismissReason', { nullable: true, description: 'Why they did.' }),
    context: t.expose('context', { type: 'JSON', description: 'What was known of the work at the time.' }),
    run: t.field({
      type: Run,
      nullable: true,
      description: 'The run that left it.',
      resolve: ({ runId }, _, { loaders }) => (runId ? loaders.run.load(runId) : null),
    }),
    replayRun: t.field({
      type: Run,
      nullable: true,
      description: 'The latest run that replays it.',
      resolve: ({ replayRunId }, _, { loaders }) => (replayRunId ? loaders.run.load(replayRunId) : null),
    }),
  }),
});

interface Group {
  fingerprint: string;
  count: number;
  firstSeenAt: number;
  lastSeenAt: number;
  filter: Filter;
  repeats(): Promise<number>;
}

const DeadLetterGroup = builder.objectRef<Group>('DeadLetterGroup').implement({
  description: 'The dead letters that meet a filter and have one cause.',
  fields: (t) => ({
    fingerprint: t.exposeString('fingerprint', { description: 'What they share.' }),
    count: t.exposeInt('count', { description: 'How many there are.' }),
    repeats: t.int({
      description: 'How many of them a failed replay added, for work that the group held already.',
      resolve: (group) => group.repeats(),
    }),
    firstSeenAt: t.expose('firstSeenAt', { type: 'DateTime', description: 'When the first was written.' }),
    lastSeenAt: t.expose('lastSeenAt', { type: 'DateTime', description: 'When the latest was.' }),
    latest: t.field({
      type: DeadLetter,
      description: 'The latest.',
      resolve: async ({ fingerprint, lastSeenAt, filter }, _, { loaders }) =>
        found(await loaders.latestLetter.load({ fingerprint, at: lastSeenAt, filter }), 'group', fingerprint),
    }),
  }),
});

export const DeadLetterFilter = builder.inputType('DeadLetterFilter', {
  description: 'A dead letter must meet every condition that is given.',
  fields: (t) => ({
    runId: t.id({ description: 'The run that left it.' }),
    workflow: t.string({ description: "That run's workflow." }),
    category: t.field({ type: [DeadLetterCategory], description: 'One of these categories.' }),
    mode: t.field({ type: [FailureMode], description: 'One of these modes.' }),
    fingerprint: t.string({ description: 'Its group.' }),
    recovered: t.boolean({ description: 'Whether it has been recovered.' }),
    dismissed: t.boolean({ description: 'True for only the dismissed letters, which are otherwise left out.' }),
    until: t.field({ type: 'DateTime', description: 'Written at or before this time.' }),
  }),
});

export function letterFilter(
  filter: typeof DeadLetterFilter.$inferInput | null | undefined,
  { scope }: ApiContext,
): Filter {
  return { ...withoutNulls(filter), workflows: scope.workflows };
}

/** A letter outside the scope is refused as an unknown one is. */
export async function checkLetters(ids: string[], { scope, loaders }: ApiContext): Promise<void> {
  if (!scope.workflows) return;
  const letters = await Promise.all(ids.map((id) => loaders.deadLetter.load(id)));
  const unknown = ids.find((_, index) => !letters[index]);
  if (unknown !== undefined) throw new ReweaveError('NOT_FOUND', `There is no dead letter ${unknown}.`);
}

const DeadLetterConnection = connectionOf(DeadLetter);
const DeadLetterGroupConnection = connectionOf(DeadLetterGroup);
const listArguments = builder.args((t) => ({
  filter: t.field({ type: DeadLetterFilter, description: 'Which dead letters.' }),
  ...pageArguments,
}));

builder.queryFields((t) => ({
  deadLetter: t.field({
    extensions: SCOPED,
    type: DeadLetter,
    nullable: true,
    description: 'One dead letter, or null if there is none with this id.',
    args: { id: t.arg.id({ required: true, description: "The dead letter's id." }) },
    resolve: (_, { id }, { loaders }) => loaders.deadLetter.load(id),
  }),
  deadLetters: t.field({
    extensions: SCOPED,
    type: DeadLetterConnection,
    description: 'Dead letters, newest first.',
    args: listArguments,
    resolve: (_, args, context) =>
      paginate(
        args,
        context.settings.limits,
        tableListing(context.db.deadLetter, deadLetterWhere(letterFilter(args.filter, context)), {
          order: { at: 'number', id: 'string' },
          view: deadLetterRecord,
        }),
      ),
  }),
  deadLetterIds: t.idList({
    extensions: SCOPED,
    description: `The ids of the oldest ${MOST_IDS} dead letters that meet a filter, for \`dismissDeadLetters\`.`,
    args: { filter: listArguments.filter },
    resolve: async (_, { filter }, context) => {
      const where = deadLetterWhere(letterFilter(filter, context));
      const rows = await context.db.deadLetter.findMany({
        where,
        select: { id: true },
        orderBy: { at: 'asc' },
        take: MOST_IDS,
      });
      return rows.map(({ id }) => id);
    },
  }),
  deadLetterGroups: t.field({
    extensions: SCOPED,
    type: DeadLetterGroupConnection,
    description: 'Dead letters by fingerprint, with the group that was last seen first.',
    args: listArguments,
    resolve: async (_, args, context) => {
      const { db, settings, runtime } = context;
      const filter = letterFilter(args.filter, context);
      let repeated: Promise<Map<string, string>> | undefined;
      const repeatsOf = async (fingerprint: string): Promise<number> => {
        repeated ??= repeatedLetters(runtime.store, deadLetterWhere(filter));
        return [...(await repeated).values()].filter((other) => other === fingerprint).length;
      };
      const groups = await db.deadLetter.groupBy({
        by: ['fingerprint'],
        where: deadLetterWhere(filter),
        _count: true,
        _min: { at: true },
        _max: { at: true },
      });
      const rows = groups.map(
        ({ fingerprint, _count, _min, _max }): Group => ({
          fingerprint,
          count: _count,
          firstSeenAt: _min.at ?? 0,
          lastSeenAt: _max.at ?? 0,
          filter,
          repeats: () => repeatsOf(fingerprint),
        }),
      );
      return paginate(
        args,
        settings.limits,
        groupListing(rows, { order: { lastSeenAt: 'number', fingerprint: 'string' }, view: (group) => group }),
      );
    },
  }),
}));

builder.mutationField('dismissDeadLetters', (t) =>
  t.int({
    extensions: SCOPED,
    description:
      'Takes dead letters out of lists, counts and replays, and lets retention remove their runs. Gives the number that were not dismissed already.',
    args: {
      ids: t.arg.idList({ required: true, description: 'If one is unknown, none is dismissed.' }),
      reason: t.arg.string({ required: true, description: 'Why, for the record.' }),
    },
    resolve: async (_, { ids, reason }, context) => {
      await checkLetters(ids, context);
      return context.deadLetters.dismiss(ids, { by: context.viewer.name, reason });
    },
  }),
);

builder.subscriptionField('deadLetterChanged', (t) =>
  t.field({
    extensions: SCOPED,
    type: DeadLetter,
    description: 'A dead letter as it is written, replayed, recovered or dismissed.',
    subscribe: (_, __, { feeds, onOverflow }) => feeds.deadLetter.follow(onOverflow),
    resolve: (letter) => letter,
  }),
);
