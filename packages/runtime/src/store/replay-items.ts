// The items of replay jobs, one a dead letter. Each change of one is a compare-and-set.
import type { RunStatus } from '@reweave/engine';
import type { Database, Sql } from './database.ts';
import type * as Row from './generated/sqlite/browser.ts';
import type { Store } from './store.ts';

export type JobItem = Pick<Row.ReplayItem, 'replayId' | 'letterId' | 'status' | 'updatedAt' | 'plan'>;
/** With no `runStatus` its run is gone, and with no `category` its letter. */
export type MovedItem = JobItem & { runId: string; runStatus: RunStatus | null; category: string | null };

const TAKE_TURN = `UPDATE "Replay" SET "nextAt" = $3 WHERE "id" = $1 AND "nextAt" = $2 AND "status" = 'RUNNING' RETURNING "id"`;
const TAKE_ITEM = `UPDATE "ReplayItem" SET "status" = 'STARTING', "updatedAt" = $2 WHERE "replayId" = $1 AND "letterId" =
  (SELECT "letterId" FROM "ReplayItem" WHERE "replayId" = $1 AND "status" = 'PENDING' ORDER BY "position" LIMIT 1) RETURNING *`;
const MOVED_ON = `SELECT "item".*, "Run"."status" AS "runStatus", "category" FROM "ReplayItem" AS "item"
  LEFT JOIN "Run" ON "Run"."id" = "item"."runId" LEFT JOIN "DeadLetter" ON "DeadLetter"."id" = "letterId"
  WHERE "item"."status" IN ('RUNNING', 'WAITING') AND ("Run"."id" IS NULL OR "Run"."finishedAt" IS NOT NULL
    OR ("Run"."status" = 'PAUSED') != ("item"."status" = 'WAITING')) ORDER BY "Run"."updatedAt" LIMIT $1`;
const REPEATED_FAILURE = `SELECT max("message") AS "message" FROM "ReplayItem"
  WHERE "replayId" = $1 AND "status" IN ('FAILED', 'WAITING') AND "fingerprint" IS NOT NULL AND "updatedAt" >=
    (SELECT coalesce(max("updatedAt"), 0) FROM "ReplayItem" WHERE "replayId" = $1 AND "status" = 'SUCCEEDED')
  GROUP BY "fingerprint" HAVING count(DISTINCT coalesce("runId", "letterId")) >= $2`;

const has = (statuses: string): string =>
  `EXISTS (SELECT 1 FROM "ReplayItem" WHERE "replayId" = $1 AND "status" IN (${statuses}))`;
/** A run that is `WAITING` may stay so for days, and needs no close watch. */
const BUSY = `EXISTS (SELECT 1 FROM "ReplayItem" WHERE "replayId" = $1 AND "status" IN ('STARTING', 'RUNNING')
  AND NOT EXISTS (SELECT 1 FROM "Run" WHERE "Run"."id" = "ReplayItem"."runId" AND "Run"."status" = 'WAITING'))`;
// One statement, as an item could move from one status to another between two.
const OPEN_ITEMS = `SELECT ${has("'PENDING'")} AS "pending", ${BUSY} AS "running", ${has("'RUNNING', 'WAITING'")} AS "waiting"`;
const WAITING_RUNS = `SELECT "Run"."id" FROM "ReplayItem" AS "item" JOIN "Run" ON "Run"."id" = "item"."runId"
  WHERE "replayId" = $1 AND "item"."status" = 'RUNNING' AND "Run"."status" = 'WAITING' ORDER BY "Run"."wakeAt" NULLS LAST`;

/** Moves the job's next turn and takes its first pending item, unless another process has had this turn. */
export async function takeNextItem(
  database: Database,
  job: Row.Replay,
  nextAt: number,
  now: number,
): Promise<JobItem | undefined> {
  const [item] = await database.writing(async (sql) =>
    (await sql.query(TAKE_TURN, job.id, job.nextAt, nextAt)).length > 0
      ? sql.query<JobItem>(TAKE_ITEM, job.id, now)
      : [],
  );
  return item;
}

/** Does nothing if the item has changed since it was read. One that is pending again goes to the back. */
export async function updateItem(
  { db }: Store,
  { replayId, letterId, status, updatedAt }: JobItem,
  next: Pick<Row.ReplayItem, 'status'> & { runId?: string; message?: string; fingerprint?: string },
): Promise<void> {
  const { runId, fingerprint = null } = next;
  // PostgreSQL takes no NUL in text.
  const message = next.message?.replaceAll('\0', '') ?? null;
  const last =
    next.status === 'PENDING' &&
    (await db.replayItem.aggregate({ where: { replayId, status: 'PENDING' }, _max: { position: true } }));
  const position = last ? (last._max.position ?? 0) + 1 : undefined;
  const data = { status: next.status, runId, message, fingerprint, position, updatedAt: Date.now() };
  await db.replayItem.updateMany({ where: { replayId, letterId, status, updatedAt }, data });
}

export async function skipPendingItems({ db }: Store, replayId: string): Promise<void> {
  await db.replayItem.updateMany({ where: { replayId, status: 'PENDING' }, data: { status: 'SKIPPED' } });
}

/** The started items whose runs have ended, paused or gone on since they were last judged. */
export function movedItems(sql: Sql, most: number): Promise<MovedItem[]> {
  return sql.query(MOVED_ON, most);
}

/** The items that have been starting for longer than this. */
export function stalledItems({ db }: Store, forMs: number): Promise<JobItem[]> {
  const now = Date.now();
  // A time in the future was written before the clock was set back.
  const OR = [{ updatedAt: { lt: now - forMs } }, { updatedAt: { gt: now + forMs } }];
  return db.replayItem.findMany({ where: { status: 'STARTING', OR } });
}

/** A failure that this many of the job's tries have had since its last success. */
export async function repeatedFailure(
  sql: Sql,
  replayId: string,
  times: number,
): Promise<{ message: string } | undefined> {
  return (await sql.query<{ message: string }>(REPEATED_FAILURE, replayId, times))[0];
}

/** Which kinds of unended item the job has. */
export async function openItemKinds(
  sql: Sql,
  replayId: string,
): Promise<Record<'pending' | 'running' | 'waiting', boolean>> {
  const [open] = await sql.query<Record<string, unknown>>(OPEN_ITEMS, replayId);
  return { pending: Boolean(open?.pending), running: Boolean(open?.running), waiting: Boolean(open?.waiting) };
}

/** The runs of the job's items that wait for something other than a person, the first to wake first. */
export async function waitingRuns(sql: Sql, replayId: string): Promise<string[]> {
  return (await sql.query<{ id: string }>(WAITING_RUNS, replayId)).map(({ id }) => id);
}

export async function hasItemForRun({ db }: Store, replayId: string, runId: string): Promise<boolean> {
  return (await db.replayItem.count({ where: { replayId, runId } })) > 0;
}

export async function countItems(
  { db }: Store,
  replayIds: string[],
): Promise<{ replayId: string; status: string; count: number }[]> {
  const where = { replayId: { in: replayIds } };
  const groups = await db.replayItem.groupBy({ by: ['replayId', 'status'], where, _count: true });
  return groups.map(({ replayId, status, _count }) => ({ replayId, status, count: _count }));
}
