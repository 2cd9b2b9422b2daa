import {
  type Statistics as Figures,
  type RepairTotals as Repairs,
  type RunTotals as Runs,
  statisticsOf,
  type WarningTotals as Warnings,
} from '../statistics/statistics.ts';
import { builder } from './builder.ts';
import { enumOf, WarningKind } from './enums.ts';

const Period = enumOf(
  'Period',
  ['HOUR', 'DAY', 'WEEK', 'MONTH'],
  'The last 60 minutes, 24 hours, 28 spans of six hours, or 30 days, in UTC. The last span is the present one.',
);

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
    healed: t.exposeInt('healed', { description: 'Those that completed after a repair, below level 5.' }),
    escalated: t.exposeInt('escalated', { description: 'Those that reached level 5.' }),
    healedByLevel: t.expose('healedByLevel', { type: [LevelTotals], description: '`healed`, for each level.' }),
    costUsd: t.exposeFloat('costUsd', { description: 'What their model calls cost.' }),
    repairCostUsd: t.exposeFloat('repairCostUsd', { description: 'The part of that not spent on first tries.' }),
    tokens: t.exposeFloat('tokens', { description: 'The tokens of those calls.' }),
  }),
});

const RepairTotals = builder.objectRef<Repairs>('RepairTotals').implement({
  description: 'How one kind of repair has fared. A repair of several mutations counts once.',
  fields: (t) => ({
    strategy: t.exposeString('strategy', { description: 'Its rule.' }),
    level: t.exposeInt('level', { description: 'Its level of the ladder.' }),
    applied: t.exposeInt('applied', { description: 'How often it was applied.' }),
    helped: t.exposeInt('helped', { description: 'How often it helped.' }),
    didNotHelp: t.exposeInt('didNotHelp', { description: 'How often it did not. The rest have not been judged.' }),
    costUsd: t.exposeFloat('costUsd', { description: 'What it cost in all.' }),
  }),
});

const WarningTotals = builder.objectRef<Warnings>('WarningTotals').implement({
  description: 'The warnings of one kind.',
  fields: (t) => ({
    kind: t.expose('kind', { type: WarningKind, description: 'What raised them.' }),
    count: t.exposeInt('count', { description: 'How many.' }),
  }),
});

const Statistics = builder.objectRef<Figures>('Statistics').implement({
  description: 'Figures for charts. A run counts under the time at which it started, with the way that it first ended.',
  fields: (t) => ({
    from: t.expose('from', { type: 'DateTime', description: 'The start of the period.' }),
    to: t.expose('to', { type: 'DateTime', description: 'Its end.' }),
    bucketMs: t.exposeFloat('bucketMs', { description: 'The length of each span of `series`.' }),
    total: t.field({ type: RunTotals, description: 'The whole period.', resolve: ({ total }) => total() }),
    series: t.field({
      type: [RunTotals],
      description: 'Each span, oldest first, empty ones too.',
      resolve: ({ series }) => series(),
    }),
    repairs: t.field({
      type: [RepairTotals],
      description: "Those runs' repairs, commonest first.",
      resolve: ({ repairs }) => repairs(),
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
    type: Statistics,
    description: 'Runs, healing and spend over time.',
    args: {
      period: t.arg({ type: Period, required: true, defaultValue: 'DAY', description: 'How far back.' }),
      workflow: t.arg.string({ description: 'Only this workflow.' }),
    },
    resolve: (_, { period, workflow }, { runtime }) => statisticsOf(runtime.store, period, workflow ?? undefined),
  }),
);
