// Keeps the tallies equal to the sum of the entries in `RunTally`. A commit to a run clears its `tallied`.
import { isFinished, type RunStatus } from '@reweave/engine';
import type { Row, Store } from '@reweave/runtime';
import { indexRuns } from '../search/index-runs.ts';
import { type Columns, jsonRows, type Querier, query } from '../sql.ts';
import {
  addFigures,
  COUNTED_RUN,
  type CountedRun,
  type Entry,
  FIGURES,
  noFigures,
  type TallyFigures,
  TOPICS,
  tallyEntriesOf,
} from './entries.ts';
import { floorTo, keptFrom, SPANS } from './spans.ts';

const RUNS_A_BATCH = 200;
/** A batch takes no more runs once it has this many nodes. */
const NODES_A_BATCH = 1000;

/** The span of the totals that `/metrics` gives. */
export const ALL_TIME = 0;

const KEY: Columns = {
  topic: 'TEXT',
  spanMs: 'INTEGER',
  at: 'DOUBLE PRECISION',
  workflow: 'TEXT',
  name: 'TEXT',
  level: 'INTEGER',
};

interface Counted {
  run: CountedRun;
  entries: Entry[];
}

/** What one transaction adds to the tallies. */
class TallyChanges {
  readonly #cells = new Map<string, TallyFigures>();

  add(workflow: string, entries: Entry[], sign: 1 | -1, spans = [...SPANS, ALL_TIME]): void {
    const now = Date.now();
    for (const entry of entries) {
      const { topic, at, name, level } = entry;
      for (const spanMs of spans) {
        const start = spanMs === ALL_TIME ? 0 : floorTo(spanMs, at);
        const isRead = spanMs === ALL_TIME ? topic === 'run' || topic === 'repair' : start >= keptFrom(spanMs, now);
        if (!isRead) continue;
        const key = JSON.stringify([topic, spanMs, start, workflow, name, level]);
        const cell = this.#cells.get(key) ?? noFigures();
        this.#cells.set(key, cell);
        addFigures(cell, entry, sign);
      }
    }
  }

  async write(store: Store, sql: Querier): Promise<void> {
    const rows = [...this.#cells].map(([key, cell]) => [...JSON.parse(key), ...FIGURES.map((name) => cell[name])]);
    const columns: Columns = { ...KEY, ...Object.fromEntries(FIGURES.map((name) => [name, 'DOUBLE PRECISION'])) };
    const key = `"${Object.keys(KEY).join('", "')}"`;
    // In one order, so that two servers cannot each hold a row that the other waits for.
    await query(
      sql,
      (bind) => `INSERT INTO "Tally" ("${Object.keys(columns).join('", "')}")
      ${jsonRows(store, columns, rows)(bind)} ORDER BY 1, 2, 3, 4, 5, 6
      ON CONFLICT (${key}) DO UPDATE SET ${FIGURES.map((name) => `"${name}" = "Tally"."${name}" + excluded."${name}"`).join(', ')}`,
    );
  }
}

/** The runs at rest that have changed since they were tallied. */
async function countSome({ database }: Store): Promise<{ counted: Counted[]; more: boolean }> {
  // COALESCE keeps the planner on the index of `tallied`.
  const due = await database.query<CountedRun>(
    `SELECT ${COUNTED_RUN} FROM "Run" r WHERE "tallied" = FALSE AND COALESCE("ownerId", '') = '' LIMIT ${RUNS_A_BATCH}`,
  );
  const counted: Counted[] = [];
  let nodes = 0;
  for (const run of due) {
    if (nodes >= NODES_A_BATCH) return { counted, more: true };
    counted.push({ run, entries: await tallyEntriesOf(database, run, TOPICS) });
    nodes += run.nodeCount;
  }
  return { counted, more: due.length === RUNS_A_BATCH };
}

/** Marks the runs that are still as they were read, and that no other server has tallied, and gives those. */
async function mark(store: Store, sql: Querier, counted: Counted[]): Promise<Counted[]> {
  const versions = counted.map(({ run }) => [run.id, run.headSeq]);
  const marked = await query<{ id: string }>(
    sql,
    (bind) => `UPDATE "Run" SET "tallied" = TRUE WHERE "tallied" IS NOT TRUE
      AND ("id", "headSeq") IN (${jsonRows(store, { id: 'TEXT', headSeq: 'INTEGER' }, versions)(bind)}) RETURNING "id"`,
  );
  const ids = new Set(marked.map(({ id }) => id));
  return counted.filter(({ run }) => ids.has(run.id));
}

/** Puts the runs' entries in place of their earlier ones, and gives the ids of those that have ended for the first time. */
async function replace(store: Store, sql: Querier, counted: Counted[]): Promise<string[]> {
  const changes = new TallyChanges();
  const ids = counted.map(({ run }) => [run.id]);
  const earlier = await query<Row.RunTally>(
    sql,
    (bind) => `DELETE FROM "RunTally" WHERE "runId" IN (${jsonRows(store, { id: 'TEXT' }, ids)(bind)}) RETURNING *`,
  );
  for (const { workflow, entries } of earlier) changes.add(workflow, JSON.parse(entries), -1);
  for (const { run, entries } of counted) changes.add(run.workflow, entries, 1);
  await changes.write(store, sql);

  const hadEnded = new Set(earlier.filter(({ ended }) => ended).map(({ runId }) => runId));
  const hasEnded = ({ id, status }: CountedRun): boolean => hadEnded.has(id) || isFinished(status as RunStatus);
  const rows = counted.map(({ run, entries }) => [run.id, run.workflow, JSON.stringify(entries), hasEnded(run)]);
  await query(
    sql,
    (bind) => `INSERT INTO "RunTally" ("runId", "workflow", "entries", "ended")
    ${jsonRows(store, { runId: 'TEXT', workflow: 'TEXT', entries: 'TEXT', ended: 'BOOLEAN' }, rows)(bind)}`,
  );
  return counted.flatMap(({ run }) => (hasEnded(run) && !hadEnded.has(run.id) ? run.id : []));
}

/** Takes some of the runs that retention has removed out of the charts. True if there were any. */
async function forgetSome(store: Store): Promise<boolean> {
  const removed = `SELECT "runId" FROM "RunTally" WHERE "removed" = TRUE LIMIT ${RUNS_A_BATCH}`;
  if ((await store.database.query(removed)).length === 0) return false;
  await store.database.writing(async (sql) => {
    const changes = new TallyChanges();
    const rows = await sql.query<Row.RunTally>(`DELETE FROM "RunTally" WHERE "runId" IN (${removed}) RETURNING *`);
    for (const { workflow, entries } of rows) changes.add(workflow, JSON.parse(entries), -1, SPANS);
    await changes.write(store, sql);
  });
  return true;
}

/**
 * Brings the tallies and the search index up to date for one batch of runs. The mark and the sums are one transaction,
 * so each run counts once, and is in `ended` once, however many servers do this.
 */
export async function tallyRuns(store: Store): Promise<{ ended: string[]; more: boolean }> {
  const forgot = await forgetSome(store);
  const { counted, more } = await countSome(store);
  if (counted.length === 0) return { ended: [], more: forgot };
  await indexRuns(
    store,
    counted.map(({ run }) => run.id),
  );
  const ended = await store.database.writing(async (sql) => replace(store, sql, await mark(store, sql, counted)));
  return { ended, more: more || forgot };
}

export async function pruneTallies({ db }: Store): Promise<void> {
  for (const spanMs of SPANS) {
    await db.tally.deleteMany({
      where: { topic: { in: [...TOPICS] }, spanMs, at: { lt: keptFrom(spanMs, Date.now()) } },
    });
  }
}
