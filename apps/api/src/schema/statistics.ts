import { SCOPED } from '../guards/scoping.ts';
import { checkSize } from '../lists/paging.ts';
import {
  type Statistics as Figures,
  type RunTotals as Runs,
  statisticsOf,
  type WarningTotals as Warnings,
  type WorkflowTotals as Workflows,
} from '../statistics/statistics.ts';
import type { Sum } from '../statistics/sums.ts';
import { builder } from './builder.ts';
import { enumOf, WarningKind } from './enums.ts';

const Period = enumOf(
  'Period',
  ['HOUR', 'DAY', 'WEEK', 'MONTH'],
  'The last 60 minutes, 24 hours, 7 days or 30 days. It starts on a whole minute, or for the last two on a quarter of an hour, and is never shorter than its name.',
);

const COST_KNOWN = 'Whether `costUsd` is whole: false if a model has no price.';

const LevelTotals = builder.objectRef<Runs['healedByLevel'][number]>('LevelTotals').implement({
  description: 'The runs that healed at one level of the ladder.',
  fields: (t) => ({
    level: t.exposeInt('level', { description: 'The highest that they needed, from 1 to 4.' }),
    runs: t.exposeInt('runs', { description: 'How many.' }),
  }),
});

const RunTotals = builder.objectRef<Runs>('RunTotals').implement({
  description: 'Sums over the runs that started in one span of time.',
  fields: (t) => ({
    from: t.expose('from', { type: 'DateTime', description: 'The start of the span.' }),
    to: t.expose('to', { type: 'DateTime', description: 'Its end, which is not in it.' }),
    runs: t.exposeInt('runs', { description: 'All of them.' }),
    completed: t.exposeInt('completed', { description: 'Those that completed.' }),
    failed: t.exposeInt('failed', { description: 'Those that failed.' }),
    cancelled: t.exposeInt('cancelled', { description: 'Those that were cancelled.' }),
    unfinished: t.exposeInt('unfinished', { description: 'The rest.' }),
    healed: t.exposeInt('healed', {
      description: 'Those that completed after a repair, below level 5, and are not degraded.',
    }),
    degraded: t.exposeInt('degraded', { description: 'Those that completed, but degraded.' }),
    escalated: t.exposeInt('escalated', { description: 'Those that reached level 5.' }),
    healedByLevel: t.expose('healedByLevel', { type: [LevelTotals], description: '`healed`, for each level.' }),
    costUsd: t.exposeFloat('costUsd', { description: 'What their model calls cost.' }),
    costKnown: t.boolean({ description: COST_KNOWN, resolve: ({ unpricedRuns }) => unpricedRuns === 0 }),
    unpricedRuns: t.exposeInt('unpricedRuns', { description: 'Those that called a model with no price.' }),
    repairCostUsd: t.exposeFloat('repairCostUsd', { description: 'The part of `costUsd` not spent on first tries.' }),
    tokens: t.exposeFloat('tokens', { description: 'The tokens of those calls.' }),
  }),
});

const RepairTotals = builder.objectRef<Sum>('RepairTotals').implement({
  description: 'How one kind of repair has fared. A repair of several mutations counts once.',
  fields: (t) => ({
    strategy: t.exposeString('name', { description: 'Its rule.' }),
    level: t.exposeInt('level', { description: 'Its level of the ladder.' }),
    applied: t.exposeInt('count', { description: 'How often it was applied.' }),
    helped: t.exposeInt('helped', { description: 'How often it helped.' }),
    didNotHelp: t.exposeInt('didNotHelp', { description: 'How often it did not. The rest have not been judged.' }),
    costUsd: t.exposeFloat('costUsd', { description: 'What it cost in all.' }),
    costKnown: t.boolean({ description: COST_KNOWN, resolve: ({ unpriced }) => unpriced === 0 }),
  }),
});

const WorkflowTotals = builder.objectRef<Workflows>('WorkflowTotals').implement({
  description: 'The runs of one workflow.',
  fields: (t) => ({
    workflow: t.exposeString('workflow', { description: 'Its name.' }),
    total: t.expose('total', { type: RunTotals, description: 'The whole period.' }),
  }),
});

const NodeTotals = builder.objectRef<Sum>('NodeTotals').implement({
  description: 'How one node has fared, together with the helpers that repairs gave it.',
  fields: (t) => ({
    workflow: t.exposeString('workflow', { description: 'Its workflow.' }),
    nodeId: t.exposeString('name', { description: 'Its id as written.' }),
  }),
});

const ModelTotals = builder.objectRef<Sum>('ModelTotals').implement({
  description: 'How the calls of one model have fared.',
  fields: (t) => ({ model: t.exposeString('name', { description: 'As `provider/model`.' }) }),
});

for (const type of [NodeTotals, ModelTotals]) {
  builder.objectFields(type, (t) => ({
    runs: t.exposeInt('count', { description: 'The runs in which it made an attempt.' }),
    attempts: t.exposeInt('attempts', { description: 'Those attempts.' }),
    failures: t.exposeInt('failures', {
      description:
        'The attempts that failed, or whose output was rejected. A refusal that a pace took care of is not one.',
    }),
    repairs: t.exposeInt('repairs', { description: 'The repairs of its failures at levels 1 to 4.' }),
    helped: t.exposeInt('helped', { description: 'The repairs that helped.' }),
    didNotHelp: t.exposeInt('didNotHelp', { description: 'Those that did not. The rest have not been judged.' }),
    timeMs: t.exposeFloat('timeMs', { description: 'What the attempts took, added up.' }),
    costUsd: t.exposeFloat('costUsd', { description: 'What they cost.' }),
    costKnown: t.boolean({ description: COST_KNOWN, resolve: ({ unpriced }) => unpriced === 0 }),
    repairCostUsd: t.exposeFloat('repairCostUsd', { description: 'What the repairs cost.' }),
    tokens: t.exposeFloat('tokens', { description: 'The tokens of the attempts.' }),
  }));
}

const WarningTotals = builder.objectRef<Warnings>('WarningTotals').implement({
  description: 'The warnings of one kind.',
  fields: (t) => ({
    kind: t.expose('kind', { type: WarningKind, description: 'What raised them.' }),
    count: t.exposeInt('count', { description: 'How many.' }),
  }),
});

const Statistics = builder.objectRef<Figures>('Statistics').implement({
  description:
    'Figures for charts. A run counts as it is now, under the time at which it started. A repair counts under the time at which it was applied.',
  fields: (t) => ({
    from: t.expose('from', { type: 'DateTime', description: 'The start of the period.' }),
    to: t.expose('to', { type: 'DateTime', description: 'Its end.' }),
    bucketMs: t.exposeFloat('bucketMs', {
      description:
        'The usual length of a span of `series`. The first may be shorter, and a change of the clocks alters one.',
    }),
    total: t.field({ type: RunTotals, description: 'The whole period.', resolve: ({ total }) => total() }),
    series: t.field({
      type: [RunTotals],
      description: 'Each span, oldest first, empty ones too.',
      resolve: ({ series }) => series(),
    }),
    repairs: t.field({
      type: [RepairTotals],
      description: 'The repairs, commonest first.',
      resolve: ({ repairs }) => repairs(),
    }),
    workflows: t.field({
      type: [WorkflowTotals],
      description: 'Each workflow that has runs in the period, by name.',
      resolve: ({ workflows }) => workflows(),
    }),
    nodes: t.field({
      type: [NodeTotals],
      description: 'Each node that has run, the most repaired first.',
      args: { first: t.arg.int({ description: 'How many to give. The default is all.' }) },
      async resolve({ nodes }, { first }, { allowance, settings }) {
        const most = typeof first === 'number' ? checkSize('first', first, settings.limits.nodes) : undefined;
        const given = (await nodes()).slice(0, most);
        allowance.spendNodes(given.length);
        return given;
      },
    }),
    models: t.field({
      type: [ModelTotals],
      description: 'Each model that was called, the most repaired first.',
      resolve: ({ models }) => models(),
    }),
    warnings: t.field({
      type: [WarningTotals],
      description: 'Those raised in the period.',
      resolve: ({ warnings }) => warnings(),
    }),
  }),
});

builder.queryField('statistics', (t) =>
  t.field({
    extensions: SCOPED,
    type: Statistics,
    description: 'Runs, healing and spend over time.',
    args: {
      period: t.arg({ type: Period, required: true, defaultValue: 'DAY', description: 'How far back.' }),
      workflow: t.arg.string({ description: 'Only this workflow.' }),
      timeZone: t.arg.string({
        description: 'Whose hours and days `series` has, such as `Asia/Kolkata`. The default is UTC.',
      }),
    },
    resolve: (_, { period, timeZone, workflow }, { runtime, scope }) =>
      statisticsOf(runtime.store, period, timeZone ?? 'UTC', scope.names(workflow || undefined)),
  }),
);
