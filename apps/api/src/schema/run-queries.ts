import { verifyRun } from '@reweave/runtime';
import { found } from '../found.ts';
import { SCOPED } from '../guards/scoping.ts';
import { withoutNulls } from '../lists/filters.ts';
import { paginate } from '../lists/paging.ts';
import { lookupBy } from '../lookup.ts';
import { runRecord } from '../records.ts';
import { findRuns } from '../search/find-runs.ts';
import { builder } from './builder.ts';
import { connectionOf, pageArguments } from './connection.ts';
import { RunStatus } from './enums.ts';
import { Run } from './refs.ts';

export const RunFilter = builder.inputType('RunFilter', {
  description: 'A run must meet every condition that is given.',
  fields: (t) => ({
    search: t.string({
      description:
        'Part of its id, its idempotency key, its title or a value in its input. Plain text, in any letter case.',
    }),
    ids: t.idList({ description: 'It is one of these, which may be up to 1,000.' }),
    workflow: t.string({ description: "Its workflow's name." }),
    status: t.field({ type: [RunStatus], description: 'It is in one of these states.' }),
    level: t.intList({ description: 'Its highest level of the ladder is one of these.' }),
    retrying: t.boolean({ description: 'Whether a node of it is being tried again.' }),
    waiting: t.boolean({ description: 'Whether a node of it has an open escalation.' }),
    degraded: t.boolean({ description: 'Whether it is `degraded`.' }),
    from: t.field({ type: 'DateTime', description: 'It started at or after this time.' }),
    to: t.field({ type: 'DateTime', description: 'It started before this time.' }),
  }),
});

const Integrity = builder
  .objectRef<{ intact: boolean; firstBadSeq?: number; problem?: string }>('Integrity')
  .implement({
    description: "What a check of a run's hash chain found.",
    fields: (t) => ({
      intact: t.exposeBoolean('intact', { description: 'No event has been edited, removed, reordered or cut off.' }),
      firstBadSeq: t.exposeInt('firstBadSeq', { nullable: true, description: 'The first event that is wrong.' }),
      problem: t.exposeString('problem', { nullable: true, description: 'What is wrong with it.' }),
    }),
  });

const RunConnection = connectionOf(Run);
const runId = builder.args((t) => ({ id: t.id({ required: true, description: "The run's id." }) }));

builder.queryFields((t) => ({
  run: t.field({
    extensions: SCOPED,
    type: Run,
    nullable: true,
    description: 'One run, or null if there is none with this id.',
    args: runId,
    resolve: (_, { id }, { loaders }) => loaders.run.load(id),
  }),
  runs: t.field({
    extensions: SCOPED,
    type: RunConnection,
    description: 'Runs, newest first.',
    args: { filter: t.arg({ type: RunFilter, description: 'Which runs.' }), ...pageArguments },
    resolve: async (_, args, { runtime, db, settings, scope }) => {
      // The two orders are the same, but by id a window in the past lies behind every later run.
      const order = args.filter?.to ? ({ startedAt: 'number', id: 'string' } as const) : ({ id: 'string' } as const);
      const runs = await findRuns(runtime.store, { ...withoutNulls(args.filter), within: scope.workflows });
      return paginate(args, settings.limits, {
        order,
        async read(slice) {
          const ids = await runs.pageIds(Object.keys(order), slice);
          const rowsOf = lookupBy(await db.run.findMany({ where: { id: { in: ids } } }), ({ id }) => id);
          return ids.flatMap(rowsOf);
        },
        count: runs.count,
        view: runRecord,
      });
    },
  }),
  verifyRun: t.field({
    extensions: SCOPED,
    type: Integrity,
    description: "Checks a run's hash chain, and its signature if a signing key is set.",
    args: runId,
    resolve: async (_, { id }, { loaders, allowance, runtime }) => {
      allowance.spendNodes(found(await loaders.run.load(id), 'run', id).nodeCount);
      return verifyRun(runtime.store, id);
    },
  }),
}));

builder.subscriptionField('runChanged', (t) =>
  t.field({
    extensions: SCOPED,
    type: Run,
    description: 'A run, each time that it starts or changes.',
    args: { id: t.arg.id({ description: 'Only this run.' }) },
    subscribe: (_, { id }, { feeds, onOverflow }) => feeds.run.follow(onOverflow, id),
    resolve: (run) => run,
  }),
);
