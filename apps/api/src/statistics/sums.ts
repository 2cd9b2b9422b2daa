import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Store } from '@reweave/runtime';
import { isIn, jsonRows, type Querier, query } from '../sql.ts';
import {
  addFigures,
  COUNTED_RUN,
  type CountedRun,
  type Entry,
  FIGURES,
  noFigures,
  type TallyFigures,
  type TallyTopic,
  tallyEntriesOf,
} from './entries.ts';
import { cover, type Interval } from './spans.ts';
import { ALL_TIME } from './tally.ts';

/** Many runs are untallied after an upgrade or a time without a server, so the event loop is yielded after this many. */
const RUNS_A_TURN = 500;

interface SumsQuery {
  topic: TallyTopic;
  /** Each is summed apart. The default is all time. */
  buckets?: Interval[];
  /** The default is all. */
  workflows?: string[];
  /** Sums each workflow apart. */
  byWorkflow?: boolean;
}

export interface Sum extends TallyFigures {
  /** Its place in `buckets`. */
  bucket: number;
  /** Empty without `byWorkflow`. */
  workflow: string;
  name: string;
  level: number;
}

function readTallies(store: Store, sql: Querier, { topic, buckets, workflows, byWorkflow }: SumsQuery): Promise<Sum[]> {
  const ranges = buckets?.flatMap((interval, bucket) =>
    cover(interval).map(({ spanMs, from, to }) => [bucket, spanMs, from, to]),
  ) ?? [[0, ALL_TIME, 0, 1]];
  const columns = { bucket: 'INTEGER', span: 'INTEGER', from: 'DOUBLE PRECISION', to: 'DOUBLE PRECISION' } as const;
  return query(
    sql,
    (bind) => `WITH ranges AS MATERIALIZED (${jsonRows(store, columns, ranges)(bind)})
    SELECT "bucket", ${byWorkflow ? '"workflow"' : "''"} AS "workflow", "name", "level",
      ${FIGURES.map((name) => `CAST(SUM("${name}") AS DOUBLE PRECISION) AS "${name}"`).join(', ')}
    FROM ranges CROSS JOIN "Tally"
    WHERE "topic" = ${bind(topic)} AND "spanMs" = "span" AND "at" >= "from" AND "at" < "to"
      AND ${isIn('"workflow"', workflows)(bind)}
    GROUP BY 1, 2, 3, 4`,
  );
}

/** Adding and subtracting leaves rounding errors in a sum of dollars. */
function rounded(sum: Sum): Sum {
  const usd = (amount: number): number => Math.max(0, Number(amount.toFixed(10)));
  return { ...sum, costUsd: usd(sum.costUsd), repairCostUsd: usd(sum.repairCostUsd) };
}

/** The tallies, corrected for the runs that have changed since. All is read as of one moment, so each run counts once. */
export function readSums(store: Store, asked: SumsQuery): Promise<Sum[]> {
  const { topic, buckets, workflows, byWorkflow } = asked;
  return store.database.reading(async (sql) => {
    const sums = new Map<string, Sum>();
    const add = (cell: Omit<Sum, keyof TallyFigures>, figures: Partial<TallyFigures>, sign: 1 | -1): void => {
      const key = JSON.stringify([cell.bucket, cell.workflow, cell.name, cell.level]);
      const sum = sums.get(key) ?? { ...cell, ...noFigures() };
      sums.set(key, sum);
      addFigures(sum, figures, sign);
    };
    const addEntries = (run: CountedRun, entries: Entry[], sign: 1 | -1): void => {
      for (const entry of entries) {
        const { at, name, level } = entry;
        const bucket = buckets?.findIndex(({ from, to }) => at >= from && at < to) ?? 0;
        if (entry.topic !== topic || bucket < 0) continue;
        add({ bucket, workflow: byWorkflow ? run.workflow : '', name, level }, entry, sign);
      }
    };

    for (const sum of await readTallies(store, sql, asked)) add(sum, sum, 1);
    const changed = await query<CountedRun & { entries: string | null }>(
      sql,
      (bind) => `SELECT ${COUNTED_RUN}, "entries" FROM "Run" r LEFT JOIN "RunTally" ON "runId" = r."id"
      WHERE "tallied" = FALSE AND ${isIn('r."workflow"', workflows)(bind)}`,
    );
    for (const [index, run] of changed.entries()) {
      if (index % RUNS_A_TURN === RUNS_A_TURN - 1) await nextTurn();
      addEntries(run, JSON.parse(run.entries ?? '[]'), -1);
      addEntries(run, await tallyEntriesOf(sql, run, [topic]), 1);
    }
    return [...sums.values()].filter(({ count, repairs }) => count + repairs > 0).map(rounded);
  });
}
