import { isReplayAtRest, type ReplayJob, type Row, replayWorkflowSets } from '@reweave/runtime';
import { found } from '../found.ts';
import { notForLimited, SCOPED } from '../guards/scoping.ts';
import { tableListing } from '../lists/listings.ts';
import { paginate } from '../lists/paging.ts';
import { builder } from './builder.ts';
import { connectionOf, pageArguments } from './connection.ts';
import { enumOf } from './enums.ts';
import { DeadLetter } from './refs.ts';
import { replayArguments, replayRequest } from './replay-preview.ts';

const ReplayStatus = enumOf(
  'ReplayStatus',
  ['RUNNING', 'COMPLETED', 'CANCELLED', 'STOPPED'],
  '`STOPPED`: it stopped itself, as the same failure kept coming back.',
);
const ITEM_STATUSES = ['PENDING', 'RUNNING', 'SUCCEEDED', 'FAILED', 'SKIPPED'] as const;
const ReplayItemStatus = enumOf('ReplayItemStatus', ITEM_STATUSES, 'Where the replay of one dead letter stands.');

const ReplayItem = builder.objectRef<Row.ReplayItem>('ReplayItem').implement({
  description: 'The replay of one dead letter.',
  fields: (t) => ({
    deadLetter: t.field({
      type: DeadLetter,
      nullable: true,
      description: 'Null once it has been recovered and cleared.',
      resolve: ({ letterId }, _, { loaders }) => loaders.deadLetter.load(letterId),
    }),
    status: t.field({
      type: ReplayItemStatus,
      description: 'Where it stands.',
      resolve: ({ status }) => ITEM_STATUSES.find((known) => known === status) ?? 'RUNNING',
    }),
    waitingOn: t.id({
      nullable: true,
      description: 'The escalation that it waits on, while it is `RUNNING` and its run is paused.',
      resolve: async ({ status, runId }, _, { loaders }) =>
        status === 'WAITING' && runId
          ? (await loaders.escalations.load(runId)).find((each) => each.status === 'OPEN')?.id
          : null,
    }),
    runId: t.exposeID('runId', { nullable: true, description: 'The run that does the work.' }),
    message: t.exposeString('message', { nullable: true, description: 'Why it failed, waits or was skipped.' }),
  }),
});

const ReplayItemConnection = connectionOf(ReplayItem);

const Replay = builder.objectRef<ReplayJob>('Replay').implement({
  description: 'A job that replays dead letters at a set rate. It survives a restart.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'For `replay` and `cancelReplay`.' }),
    status: t.expose('status', { type: ReplayStatus, description: 'Where it stands.' }),
    total: t.exposeInt('total', { description: 'Its dead letters.' }),
    succeeded: t.exposeInt('succeeded', { description: 'Those that it has recovered.' }),
    failed: t.exposeInt('failed', { description: 'Those that failed again.' }),
    skipped: t.exposeInt('skipped', { description: 'Those that it did not start.' }),
    running: t.exposeInt('running', { description: 'Those in flight.' }),
    waiting: t.exposeInt('waiting', { description: 'Those of `running` that wait for a person.' }),
    atRest: t.boolean({
      description: 'It has nothing left to start, and each of its runs has ended, is paused or is `atRest`.',
      resolve: (job, _, { runtime }) => isReplayAtRest(runtime.store, job),
    }),
    perSecond: t.exposeFloat('perSecond', { description: 'How many it starts each second.' }),
    startedBy: t.exposeString('startedBy', { nullable: true, description: 'Who asked for it.' }),
    startedAt: t.expose('startedAt', { type: 'DateTime', description: 'When they did.' }),
    finishedAt: t.expose('finishedAt', { type: 'DateTime', nullable: true, description: 'When it ended.' }),
    stopReason: t.exposeString('stopReason', { nullable: true, description: 'Why it ended early.' }),
    items: t.field({
      type: ReplayItemConnection,
      description: 'Its outcomes, in the order of starting.',
      args: pageArguments,
      resolve: ({ id }, args, { db, settings }) =>
        paginate(
          args,
          settings.limits,
          tableListing(
            db.replayItem,
            { replayId: id },
            { order: { position: 'number' }, oldestFirst: true, view: (row: Row.ReplayItem) => row },
          ),
        ),
    }),
  }),
});

const ReplayConnection = connectionOf(Replay);
const replayId = builder.args((t) => ({ id: t.id({ required: true, description: "The replay's id." }) }));

builder.queryFields((t) => ({
  replay: t.field({
    extensions: SCOPED,
    type: Replay,
    nullable: true,
    description: 'One replay, or null if there is none with this id.',
    args: replayId,
    resolve: (_, { id }, { loaders }) => loaders.replay.load(id),
  }),
  replays: t.field({
    extensions: SCOPED,
    type: ReplayConnection,
    description: 'Replays, newest first.',
    args: pageArguments,
    resolve: async (_, args, { db, settings, loaders, scope, runtime }) => {
      const sets = scope.workflows && (await replayWorkflowSets(runtime.store));
      const listing = tableListing(
        db.replay,
        { workflows: { in: sets?.filter((set) => scope.holds({ workflows: JSON.parse(set) })) } },
        {
          order: { startedAt: 'number', id: 'string' },
          view: async ({ id }: Row.Replay) => found(await loaders.replay.load(id), 'replay', id),
        },
      );
      return paginate(args, settings.limits, listing);
    },
  }),
}));

builder.mutationFields((t) => ({
  replayDeadLetters: t.field({
    extensions: SCOPED,
    type: Replay,
    description: 'Starts a replay. A letter that is asked for twice is replayed once.',
    args: replayArguments,
    resolve: async (_, { input }, context) => {
      const job = await context.deadLetters.replay(await replayRequest(input, context));
      // A `plan` that has been carried out gives its job, whoever started that.
      if (!context.scope.holds(job)) throw notForLimited('The replay with this plan');
      const details = { total: job.total, editedInput: input.input !== undefined && input.input !== null };
      await context.audit({ action: 'replayDeadLetters', subject: job.id, details });
      return job;
    },
  }),
  cancelReplay: t.field({
    extensions: SCOPED,
    type: Replay,
    description: 'Starts no more of its dead letters. The runs that it has started go on.',
    args: replayId,
    resolve: async (_, { id }, { deadLetters, viewer, audit, loaders }) => {
      found(await loaders.replay.load(id), 'replay', id);
      const job = await deadLetters.cancel(id, viewer.name);
      await audit({ action: 'cancelReplay', subject: id });
      return job;
    },
  }),
}));

builder.subscriptionField('replayChanged', (t) =>
  t.field({
    extensions: SCOPED,
    type: Replay,
    description: 'A replay, as it makes progress.',
    args: { id: t.arg.id({ description: 'Only this replay.' }) },
    subscribe: (_, { id }, { feeds, onOverflow }) => feeds.replay.follow(onOverflow, id),
    resolve: (job) => job,
  }),
);
