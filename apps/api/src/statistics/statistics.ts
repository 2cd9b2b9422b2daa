import type { WarningKind } from '@reweave/engine';
import type { Store } from '@reweave/runtime';
import { groupBy } from '../group-by.ts';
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

export interface WarningTotals {
  kind: WarningKind;
  count: number;
}

/** Each part is read only if it is asked for. */
export interface Statistics {
  from: number;
  to: number;
  bucketMs: number;
  total(): Promise<RunTotals>;
  series(): Promise<RunTotals[]>;
  repairs(): Promise<RepairTotals[]>;
  warnings(): Promise<WarningTotals[]>;
}

function add(sums: Sum[], figure: Exclude<keyof Sum, 'name'> = 'count'): number {
  return sums.reduce((total, sum) => total + sum[figure], 0);
}

function runTotals(sums: Sum[], from: number, to: number): RunTotals {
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

function repairTotals(sums: Sum[]): RepairTotals[] {
  return sums
    .map(({ name, count, level, helped, didNotHelp, costUsd }) => ({
      strategy: name,
      applied: count,
      level,
      helped,
      didNotHelp,
      costUsd,
    }))
    .sort((a, b) => b.applied - a.applied || a.level - b.level || a.strategy.localeCompare(b.strategy));
}

export function statisticsOf(store: Store, period: Period, workflow?: string): Statistics {
  const { spanMs, spans } = PERIODS[period];
  const from = startOf(period, Date.now());
  const to = from + spans * spanMs;
  let reading: Promise<Sum[]> | undefined;
  const runs = (): Promise<Sum[]> => (reading ??= readSums(store, 'run', spanMs, from, workflow));
  return {
    from,
    to,
    bucketMs: spanMs,
    total: async () => runTotals(await runs(), from, to),
    async series() {
      const inSpan = groupBy(await runs(), ({ at }) => String(at));
      const starts = Array.from({ length: spans }, (_, index) => from + index * spanMs);
      return starts.map((at) => runTotals(inSpan(String(at)), at, at + spanMs));
    },
    repairs: async () => repairTotals(await readSums(store, 'repair', spanMs, from, workflow)),
    async warnings() {
      const groups = await store.db.warning.groupBy({
        by: ['kind'],
        where: { at: { gte: from }, workflow },
        _count: true,
      });
      return groups.map(({ kind, _count }) => ({ kind: kind as WarningKind, count: _count }));
    },
  };
}
