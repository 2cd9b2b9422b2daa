import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Store } from '@reweave/runtime';
import {
  addFigures,
  COUNTED_RUN,
  type CountedRun,
  type Entry,
  entriesOf,
  FIGURES,
  type Figures,
  noFigures,
  type Sql,
  type Topic,
} from './entries.ts';
import { jsonRows } from './json-rows.ts';
import { cover, type Interval } from './spans.ts';
import { ALL_TIME } from './tally.ts';

/** Many runs are out of the tallies after an upgrade, or a time without a server, and others must get their turn. */
const RUNS_A_TURN = 500;

export interface Question {
  topic: Topic;
  /** Each is summed apart. The default is all time. */
  buckets?: Interval[];
  /** The default is all. */
  workflows?: string[];
  /** Sums each workflow apart. */
  byWorkflow?: boolean;
}

export interface Sum extends Figures {
  /** Its place in `buckets`. */
  bucket: number;
  /** Empty without `byWorkflow`. */
  workflow: string;
  name: string;
  level: number;
}

/** A condition whose values are the statement's last, after `before` others. */
function among(column: string, workflows: string[] | undefined, before: number): string {
  if (!workflows) return 'TRUE';
  return workflows.length > 0 ? `${column} IN (${workflows.map((_, index) => `$${before + index + 1}`)})` : 'FALSE';
}

function readTallies(store: Store, sql: Sql, { topic, buckets, workflows, byWorkflow }: Question): Promise<Sum[]> {
  const ranges = buckets?.flatMap((interval, bucket) =>
    cover(interval).map(({ spanMs, from, to }) => [bucket, spanMs, from, to]),
  ) ?? [[0, ALL_TIME, 0, 1]];
  const columns = { bucket: 'INTEGER', span: 'INTEGER', from: 'DOUBLE PRECISION', to: 'DOUBLE PRECISION' } as const;
  return sql.query(
    `WITH ranges AS MATERIALIZED (${jsonRows(store, columns)})
    SELECT "bucket", ${byWorkflow ? '"workflow"' : "''"} AS "workflow", "name", "level",
      ${FIGURES.map((name) => `CAST(SUM("${name}") AS DOUBLE PRECISION) AS "${name}"`).join(', ')}
    FROM ranges CROSS JOIN "Tally"
    WHERE "topic" = $2 AND "spanMs" = "span" AND "at" >= "from" AND "at" < "to" AND ${among('"workflow"', workflows, 2)}
    GROUP BY 1, 2, 3, 4`,
    JSON.stringify(ranges),
    topic,
    ...(workflows ?? []),
  );
}

/** Adding and taking away leaves dust in the last places of a sum of dollars. */
function rounded(sum: Sum): Sum {
  const usd = (amount: number): number => Math.max(0, Number(amount.toFixed(10)));
  return { ...sum, costUsd: usd(sum.costUsd), repairCostUsd: usd(sum.repairCostUsd) };
}

/** The tallies, corrected for the runs that have changed since. All is read as of one moment, so each run counts once. */
export function readSums(store: Store, question: Question): Promise<Sum[]> {
  const { topic, buckets, workflows, byWorkflow } = question;
  return store.database.reading(async (sql) => {
    const sums = new Map<string, Sum>();
    const add = (cell: Omit<Sum, keyof Figures>, figures: Partial<Figures>, sign: 1 | -1): void => {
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

    for (const sum of await readTallies(store, sql, question)) add(sum, sum, 1);
    const changed = await sql.query<CountedRun & { entries: string | null }>(
      `SELECT ${COUNTED_RUN}, "entries" FROM "Run" r LEFT JOIN "RunTally" ON "runId" = r."id"
      WHERE "tallied" = FALSE AND ${among('r."workflow"', workflows, 0)}`,
      ...(workflows ?? []),
    );
    for (const [index, run] of changed.entries()) {
      if (index % RUNS_A_TURN === RUNS_A_TURN - 1) await nextTurn();
      addEntries(run, JSON.parse(run.entries ?? '[]'), -1);
      addEntries(run, await entriesOf(sql, run, [topic]), 1);
    }
    return [...sums.values()].filter(({ count, repairs }) => count + repairs > 0).map(rounded);
  });
}
