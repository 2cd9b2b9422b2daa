import type { WarningKind } from '@reweave/engine';
import type { Store } from '@reweave/runtime';
import { lookupBy } from '../lookup.ts';
import { HEALING_LEVELS, type TallyFigures, type TallyTopic } from './entries.ts';
import { type Interval, type Period, periodOf } from './spans.ts';
import { readSums, type Sum } from './sums.ts';

export interface RunTotals extends Interval {
  runs: number;
  completed: number;
  failed: number;
  cancelled: number;
  unfinished: number;
  healed: number;
  degraded: number;
  escalated: number;
  healedByLevel: { level: number; runs: number }[];
  costUsd: number;
  repairCostUsd: number;
  unpricedRuns: number;
  tokens: number;
}

export interface WorkflowTotals {
  workflow: string;
  total: RunTotals;
}

export interface WarningTotals {
  kind: WarningKind;
  count: number;
}

/** Each part is read only if it is asked for. */
export interface Statistics extends Interval {
  bucketMs: number;
  total(): Promise<RunTotals>;
  series(): Promise<RunTotals[]>;
  workflows(): Promise<WorkflowTotals[]>;
  repairs(): Promise<Sum[]>;
  nodes(): Promise<Sum[]>;
  models(): Promise<Sum[]>;
  warnings(): Promise<WarningTotals[]>;
}

function add(sums: Sum[], figure: keyof TallyFigures = 'count'): number {
  return sums.reduce((total, sum) => total + sum[figure], 0);
}

function runTotals(sums: Sum[], { from, to }: Interval): RunTotals {
  const withStatus = lookupBy(sums, ({ name }) => name);
  const [completed, failed, cancelled] = [
    add(withStatus('COMPLETED')),
    add(withStatus('FAILED')),
    add(withStatus('CANCELLED')),
  ];
  const healedByLevel = HEALING_LEVELS.map((level) => {
    const reached = withStatus('COMPLETED').filter((sum) => sum.level === level);
    return { level, runs: add(reached) - add(reached, 'degraded') };
  });
  return {
    from,
    to,
    runs: add(sums),
    completed,
    failed,
    cancelled,
    unfinished: add(sums) - completed - failed - cancelled,
    healed: healedByLevel.reduce((total, { runs }) => total + runs, 0),
    degraded: add(withStatus('COMPLETED'), 'degraded'),
    escalated: add(sums.filter(({ level }) => level === 5)),
    healedByLevel,
    costUsd: add(sums, 'costUsd'),
    repairCostUsd: add(sums, 'repairCostUsd'),
    unpricedRuns: add(sums, 'unpriced'),
    tokens: add(sums, 'tokens'),
  };
}

function byName(a: Sum, b: Sum): number {
  return a.workflow.localeCompare(b.workflow) || a.name.localeCompare(b.name);
}

function mostRepairedFirst(a: Sum, b: Sum): number {
  return b.repairs - a.repairs || b.failures - a.failures || byName(a, b);
}

export function statisticsOf(store: Store, period: Period, timeZone: string, workflows?: string[]): Statistics {
  const { from, to, bucketMs, buckets } = periodOf(period, timeZone, Date.now());
  const whole = (topic: TallyTopic, byWorkflow = false): Promise<Sum[]> =>
    readSums(store, { topic, buckets: [{ from, to }], workflows, byWorkflow });
  // One reading for both, so that the bars add up to the total.
  let reading: Promise<Sum[]> | undefined;
  const runs = (): Promise<Sum[]> => (reading ??= readSums(store, { topic: 'run', buckets, workflows }));
  return {
    from,
    to,
    bucketMs,
    total: async () => runTotals(await runs(), { from, to }),
    async series() {
      const inBucket = lookupBy(await runs(), ({ bucket }) => String(bucket));
      return buckets.map((interval, bucket) => runTotals(inBucket(String(bucket)), interval));
    },
    async workflows() {
      const sums = await whole('run', true);
      const sumsOf = lookupBy(sums, (sum) => sum.workflow);
      const names = [...new Set(sums.map((sum) => sum.workflow))].sort();
      return names.map((name) => ({ workflow: name, total: runTotals(sumsOf(name), { from, to }) }));
    },
    repairs: async () => (await whole('repair')).sort((a, b) => b.count - a.count || a.level - b.level || byName(a, b)),
    nodes: async () => (await whole('node', true)).sort(mostRepairedFirst),
    models: async () => (await whole('model')).sort(mostRepairedFirst),
    async warnings() {
      const groups = await store.db.warning.groupBy({
        by: ['kind'],
        where: { at: { gte: from }, workflow: { in: workflows } },
        _count: true,
      });
      return groups.map(({ kind, _count }) => ({ kind: kind as WarningKind, count: _count }));
    },
  };
}
