import type { Row, Store } from '@reweave/runtime';
import { DAY_MS, HOUR_MS, MINUTE_MS, placeholders } from '@reweave/runtime';
import { indexRuns } from '../search/index-runs.ts';

export const RUNS_PER_TALLY = 400;

export const PERIODS = {
  HOUR: { spanMs: MINUTE_MS, spans: 60 },
  DAY: { spanMs: HOUR_MS, spans: 24 },
  WEEK: { spanMs: 6 * HOUR_MS, spans: 28 },
  MONTH: { spanMs: DAY_MS, spans: 30 },
};

export type Period = keyof typeof PERIODS;
export type Sum = Omit<Row.Tally, 'spanMs' | 'workflow' | 'topic'>;

const KEYS = '"spanMs", "at", "workflow", "topic", "name", "level"';
const FIGURES = ['count', 'helped', 'didNotHelp', 'costUsd', 'repairCostUsd', 'tokens'];
const COLUMNS = `${KEYS}, ${FIGURES.map((name) => `"${name}"`).join(', ')}`;

export function startOf(period: Period, now: number): number {
  const { spanMs, spans } = PERIODS[period];
  return (Math.floor(now / spanMs) - spans + 1) * spanMs;
}

/** For each topic, rows shaped like those of `Tally`. A repair's first mutation has its cost. */
const SOURCES = {
  run: (cell: string, runs: string): string =>
    `SELECT ${cell}, 'run', r."status", COALESCE(r."level", 0),
      COUNT(*), 0, 0, SUM(r."costUsd"), SUM(r."repairCostUsd"), SUM(r."tokens")
    FROM "Run" r WHERE ${runs}`,
  repair: (cell: string, runs: string): string =>
    `SELECT ${cell}, 'repair', m."strategy", m."level",
      COUNT(*), COUNT(*) FILTER (WHERE m."helped"), COUNT(*) FILTER (WHERE NOT m."helped"), SUM(m."repairCostUsd"), 0, 0
    FROM "Run" r CROSS JOIN "GraphMutation" m WHERE ${runs} AND m."runId" = r."id" AND m."repairCostUsd" IS NOT NULL`,
};

type Topic = keyof typeof SOURCES;

function spanOf(spanMs: number): string {
  return `CAST(r."startedAt" AS BIGINT) / ${spanMs} * ${spanMs}`;
}

function talliesOf(topic: Topic, runs: string, spanMs: number): string {
  return `${SOURCES[topic](`${spanMs}, ${spanOf(spanMs)}, r."workflow"`, runs)} GROUP BY 2, 3, 5, 6`;
}

/**
 * Adds some finished runs to the tallies, and returns their ids. The mark and the sums are one transaction, so each run
 * counts once, however many servers do this.
 */
export async function tallyRuns(store: Store): Promise<string[]> {
  const { database } = store;
  const due = await database.query<{ id: string }>(
    `SELECT "id" FROM "Run" WHERE "tallied" = FALSE AND "status" || '' IN ('COMPLETED', 'FAILED', 'CANCELLED') LIMIT ${RUNS_PER_TALLY}`,
  );
  if (due.length === 0) return [];
  await indexRuns(
    store,
    due.map(({ id }) => id),
  );
  return database.writing(async (sql) => {
    const marked = await sql.query<{ id: string }>(
      `UPDATE "Run" SET "tallied" = TRUE WHERE "id" IN (${placeholders(due)}) AND "tallied" IS NOT TRUE RETURNING "id"`,
      ...due.map(({ id }) => id),
    );
    const ids = marked.map(({ id }) => id);
    const add = FIGURES.map((name) => `"${name}" = "Tally"."${name}" + excluded."${name}"`).join(', ');
    for (const { spanMs } of ids.length > 0 ? Object.values(PERIODS) : []) {
      const runs = `r."id" IN (${placeholders(ids)})`;
      const rows = `${talliesOf('run', runs, spanMs)} UNION ALL ${talliesOf('repair', runs, spanMs)}`;
      await sql.query(`INSERT INTO "Tally" (${COLUMNS}) ${rows} ON CONFLICT (${KEYS}) DO UPDATE SET ${add}`, ...ids);
    }
    return ids;
  });
}

/** The tallies by day stay, as the counters in `/metrics` are sums of them. */
export async function pruneTallies({ db }: Store): Promise<void> {
  for (const period of ['HOUR', 'DAY', 'WEEK'] as const) {
    await db.tally.deleteMany({ where: { spanMs: PERIODS[period].spanMs, at: { lt: startOf(period, Date.now()) } } });
  }
}

/** The tallies, plus the runs that are not in them yet. It is one statement, so no run is missed or counted twice. */
export function readSums(
  { database }: Store,
  topic: Topic,
  spanMs: number,
  from: number,
  workflow = '',
): Promise<Sum[]> {
  const sums = FIGURES.map((name) => `CAST(SUM("${name}") AS DOUBLE PRECISION) AS "${name}"`).join(', ');
  // Only runs are charted over time, and the fewer the groups, the quicker the rest.
  const [at, cell, groups] = topic === 'run' ? ['"at"', spanOf(spanMs), '2, 5, 6'] : ['0', '0', '5, 6'];
  // The `+ 0` keeps the planner on the index of `tallied`.
  const untallied = `r."tallied" = FALSE AND r."startedAt" + 0 >= $1 AND $2 IN ('', r."workflow")`;
  return database.query(
    `SELECT ${at} AS "at", "name", "level", ${sums} FROM (
      SELECT ${COLUMNS} FROM "Tally"
      WHERE "spanMs" = ${spanMs} AND "at" >= $1 AND "topic" = '${topic}' AND $2 IN ('', "workflow")
      UNION ALL ${SOURCES[topic](`0, ${cell}, ''`, untallied)} GROUP BY ${groups}
    ) AS cells GROUP BY 1, 2, 3`,
    from,
    workflow,
  );
}
