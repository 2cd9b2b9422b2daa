import type { WarningKind } from '@reweave/engine';
import type { Store } from '@reweave/runtime';
import { groupBy } from '../loaders/batch.ts';
import { PERIODS, type Period, readSums, type Sum, startOf } from './tally.ts';

const HEALING_LEVELS = [1, 2, 3, 4];

export interface RunTotals {
  from: number;
  to: number;
  runs: number;
  completed: number;
  failed: number;
  cancelled: number;
  unfinished: number;
  healed: number;
  escalated: number;
  healedByLevel: { level: number; runs: number }[];
  costUsd: number;
  repairCostUsd: number;
  tokens: number;
}

export interface RepairTotals {
  strategy: string;
  level: number;
  applied: number;
  helped: number;
  didNotHelp: number;
  costUsd: number;
}

export interface Statistics {
  bucketMs: number;
  total: RunTotals;
  series: RunTotals[];
  repairs: RepairTotals[];
  warnings: { kind: WarningKind; count: number }[];
}

function add(sums: Sum[], figure: Exclude<keyof Sum, 'topic' | 'name'> = 'count'): number {
  return sums.reduce((total, sum) => total + sum[figure], 0);
}

export function runTotals(sums: Sum[], from: number, to: number): RunTotals {
  const withStatus = groupBy(sums, ({ name }) => name);
  const [completed, failed, cancelled] = [
    add(withStatus('COMPLETED')),
    add(withStatus('FAILED')),
    add(withStatus('CANCELLED')),
  ];
  const healedByLevel = HEALING_LEVELS.map((level) => ({
    level,
    runs: add(withStatus('COMPLETED').filter((sum) => sum.level === level)),
  }));
  return {
    from,
    to,
    runs: add(sums),
    completed,
    failed,
    cancelled,
    unfinished: add(sums) - completed - failed - cancelled,
    healed: healedByLevel.reduce((total, { runs }) => total + runs, 0),
    escalated: add(sums.filter(({ level }) => level === 5)),
    healedByLevel,
    costUsd: add(sums, 'costUsd'),
    repairCostUsd: add(sums, 'repairCostUsd'),
    tokens: add(sums, 'tokens'),
  };
}

export function repairTotals(sums: Sum[]): RepairTotals[] {
  const keyOf = ({ name, level }: Sum): string => `${level} ${name}`;
  const ofKind = groupBy(sums, keyOf);
  const totals = [...new Map(sums.map((sum) => [keyOf(sum), sum]))].map(([key, { name, level }]) => ({
    strategy: name,
    level,
    applied: add(ofKind(key)),
    helped: add(ofKind(key), 'helped'),
    didNotHelp: add(ofKind(key), 'didNotHelp'),
    costUsd: add(ofKind(key), 'costUsd'),
  }));
  return totals.sort((a, b) => b.applied - a.applied || a.level - b.level);
}

export async function readStatistics(store: Store, period: Period, workflow?: string): Promise<Statistics> {
  const { spanMs, spans } = PERIODS[period];
  const from = startOf(period, Date.now());
  const [sums, warnings] = await Promise.all([
    readSums(store, spanMs, from, workflow),
    store.db.warning.groupBy({ by: ['kind'], where: { at: { gte: from }, workflow }, _count: true }),
  ]);
  const onTopic = groupBy(sums, ({ topic }) => topic);
  const inSpan = groupBy(onTopic('run'), ({ at }) => String(at));
  const starts = Array.from({ length: spans }, (_, index) => from + index * spanMs);
  return {
    bucketMs: spanMs,
    total: runTotals(onTopic('run'), from, from + spans * spanMs),
    series: starts.map((at) => runTotals(inSpan(String(at)), at, at + spanMs)),
    repairs: repairTotals(onTopic('repair')),
    warnings: warnings.map(({ kind, _count }) => ({ kind: kind as WarningKind, count: _count })),
  };
}
