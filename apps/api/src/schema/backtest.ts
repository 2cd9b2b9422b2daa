import { ReweaveError } from '@reweave/engine';
import {
  BACKTEST_OUTCOMES,
  type BacktestReport,
  type BacktestRequest,
  backtest,
  DIFFERENCE_KINDS,
  type Difference,
  diffOf,
  type BacktestEstimate as Estimate,
  estimateBacktest,
  loadAsSuggested,
  type BacktestResult as Result,
  shown,
} from '@reweave/runtime';
import type { ApiContext } from '../context.ts';
import { ofWorkflow } from '../guards/scoping.ts';
import { checkSize } from '../lists/paging.ts';
import { builder } from './builder.ts';
import { enumOf } from './enums.ts';

/** It is answered in one request. The command takes more. */
const MOST_RUNS = 100;

const BacktestOutcome = enumOf(
  'BacktestOutcome',
  BACKTEST_OUTCOMES,
  '`CHANGED`: its output, its status or what it writes would differ, or an output is not the one that a person supplied.',
);
const DifferenceKind = enumOf(
  'DifferenceKind',
  DIFFERENCE_KINDS,
  '`ACTION`: what a step that writes would send. `SUPPLIED_OUTPUT`: `before` is what a person gave.',
);

const BacktestDifference = builder.objectRef<Difference>('BacktestDifference').implement({
  description: 'One thing that would come out differently.',
  fields: (t) => ({
    kind: t.expose('kind', { type: DifferenceKind, description: 'What differs.' }),
    nodeId: t.exposeString('nodeId', { nullable: true, description: "Null for the run's own status or output." }),
    before: t.expose('before', { type: 'JSON', nullable: true, description: 'As it was recorded.' }),
    after: t.expose('after', { type: 'JSON', nullable: true, description: 'As it would be.' }),
    diff: t.stringList({
      description: 'The lines that differ, which start with `- ` or `+ `, among a few that start with two spaces.',
      resolve: ({ before, after }) => diffOf(shown(before), shown(after)),
    }),
  }),
});

const BacktestResult = builder.objectRef<Result>('BacktestResult').implement({
  description: "How one run's input fared on the current file.",
  fields: (t) => ({
    runId: t.exposeID('runId', { description: 'The recorded run.' }),
    title: t.exposeString('title', { nullable: true, description: 'Its title.' }),
    outcome: t.expose('outcome', { type: BacktestOutcome, description: 'What it comes to.' }),
    failure: t.exposeString('failure', { nullable: true, description: 'Why it would not complete.' }),
    differences: t.expose('differences', { type: [BacktestDifference], description: "The run's own come first." }),
    notes: t.exposeStringList('notes', { description: 'What could not be tried.' }),
    costUsd: t.exposeFloat('costUsd', { description: 'What trying it cost.' }),
  }),
});

const BacktestEstimate = builder.objectRef<Estimate>('BacktestEstimate').implement({
  description: 'What a backtest would cost and run.',
  fields: (t) => ({
    runs: t.exposeInt('runs', { description: 'The finished runs that it would try.' }),
    costUsd: t.exposeFloat('costUsd', { description: 'If each node that may run uses as many tokens as it did.' }),
    unpricedModels: t.exposeStringList('unpricedModels', { description: 'Those that `costUsd` leaves out.' }),
    programs: t.exposeStringList('programs', { description: 'The programs and functions that it may run.' }),
  }),
});

const Backtest = builder.objectRef<BacktestReport>('Backtest').implement({
  description: 'What the current file does with the inputs of past runs. It is not stored.',
  fields: (t) => ({
    runs: t.exposeInt('runs', { description: 'The runs that were tried.' }),
    same: t.exposeInt('same', { description: 'Those that come out as they did.' }),
    changed: t.exposeInt('changed', { description: 'Those that come out differently.' }),
    failed: t.exposeInt('failed', { description: 'Those that would not complete.' }),
    notRun: t.exposeInt('notRun', { description: 'The runs that the budget left untried.' }),
    costUsd: t.exposeFloat('costUsd', { description: 'What its model calls cost.' }),
    costKnown: t.exposeBoolean('costKnown', { description: 'False if it called a model that has no price.' }),
    results: t.expose('results', { type: [BacktestResult], description: 'Newest first.' }),
  }),
});

const args = builder.args((t) => ({
  workflow: t.string({ required: true, description: "The name of one of the project's workflows." }),
  last: t.int({ description: `How many of its last finished runs, up to ${MOST_RUNS}. Default 20.` }),
  suggested: t.boolean({ description: 'Try the file as its `suggestions` would make it. It is not written.' }),
}));

interface Asked {
  workflow: string;
  last?: number | null;
  suggested?: boolean | null;
}

async function requestOf(context: ApiContext, { workflow: name, last, suggested }: Asked): Promise<BacktestRequest> {
  const { catalog, runtime, settings } = context;
  checkSize('last', last ?? 0, MOST_RUNS);
  const workflow = catalog.get(name);
  // The last valid version is not the edit that is to be tried.
  const { error, file = name } = catalog.list().find((entry) => entry.workflow === workflow) ?? {};
  if (error) throw new ReweaveError('BAD_USER_INPUT', error);
  return {
    workflow: suggested ? await loadAsSuggested(runtime.store.database, settings, file) : workflow,
    last: last ?? 20,
  };
}

builder.queryField('backtestEstimate', (t) =>
  t.field({
    extensions: ofWorkflow('workflow'),
    type: BacktestEstimate,
    description: 'What `backtest` would cost and run. It runs nothing.',
    args,
    resolve: async (_, asked, context) => estimateBacktest(context.runtime, await requestOf(context, asked)),
  }),
);

builder.mutationField('backtest', (t) =>
  t.field({
    extensions: ofWorkflow('workflow'),
    type: Backtest,
    description:
      "Runs a workflow's current file on the inputs of its last finished runs, and answers when that is done. It calls models for the steps that have changed, and carries out nothing that writes.",
    args: { ...args, budgetUsd: t.arg.float({ description: 'It tries no run that would take its cost past this.' }) },
    resolve: async (_, asked, context) => {
      const { workflow, budgetUsd } = asked;
      const request = { ...(await requestOf(context, asked)), budgetUsd: budgetUsd ?? undefined };
      const report = await backtest(context.runtime, request, { signal: context.signal });
      const details = { workflow, count: report.runs, costUsd: report.costUsd };
      await context.audit({ action: 'backtest', subject: workflow, details });
      return report;
    },
  }),
);
