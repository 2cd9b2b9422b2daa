import type { Sql } from './database.ts';
import type * as Row from './generated/sqlite/browser.ts';
import type { Store } from './store.ts';

export type RecallStatus = 'FLAGGING' | 'FLAGGED' | 'REDOING' | 'REDONE';

export interface RecallCounts {
  outputs: number;
  /** The outputs that are still flagged. */
  open: number;
  runs: number;
  /** The runs that have no flag left, and have completed. */
  completed: number;
}

const NEXT_RUN = `SELECT min("runId") AS "runId" FROM "Escalation" WHERE "incidentId" = $1 AND "status" = 'OPEN' AND "runId" > $2`;

const COUNTS = `SELECT sum("outputs") AS "outputs", sum("open") AS "open", count(*) AS "runs",
    sum(CASE WHEN "open" = 0 AND "Run"."status" = 'COMPLETED' THEN 1 ELSE 0 END) AS "completed"
  FROM (SELECT "runId", count(*) AS "outputs", sum(CASE WHEN "status" = 'OPEN' THEN 1 ELSE 0 END) AS "open"
    FROM "Escalation" WHERE "incidentId" = $1 GROUP BY "runId") AS "flags" JOIN "Run" ON "Run"."id" = "flags"."runId"`;

export function readRecall({ db }: Store, id: string): Promise<Row.Recall | null> {
  return db.recall.findUnique({ where: { id } });
}

/** Newest first. */
export function readRecalls({ db }: Store, workflows: string[] | undefined, take: number): Promise<Row.Recall[]> {
  return db.recall.findMany({
    where: { workflow: workflows && { in: workflows } },
    orderBy: { startedAt: 'desc' },
    take,
  });
}

/** Those that are being redone, and those whose flagging broke off before this time. */
export function recallsToDrive({ db }: Store, before: number): Promise<Row.Recall[]> {
  return db.recall.findMany({ where: { OR: [{ status: 'REDOING' }, { status: 'FLAGGING', nextAt: { lt: before } }] } });
}

/** False if it is there already. */
export async function addRecall({ database }: Store, row: Row.Recall): Promise<boolean> {
  const columns = Object.keys(row).map((name) => `"${name}"`);
  const added = await database.query(
    `INSERT INTO "Recall" (${columns.join(', ')}) VALUES (${columns.map((_, place) => `$${place + 1}`).join(', ')})
      ON CONFLICT ("id") DO NOTHING RETURNING "id"`,
    ...Object.values(row),
  );
  return added.length > 0;
}

/** Changes it only while it is as `where` says, and resolves with whether it was. */
export async function changeRecall(
  { db }: Store,
  where: Pick<Row.Recall, 'id'> & Partial<Pick<Row.Recall, 'status' | 'nextAt' | 'lastRunId'>>,
  data: Partial<Row.Recall>,
): Promise<boolean> {
  return (await db.recall.updateMany({ where, data })).count > 0;
}

export async function nextFlaggedRun(sql: Sql, id: string, after: string): Promise<string | undefined> {
  return (await sql.query<{ runId: string | null }>(NEXT_RUN, id, after))[0]?.runId ?? undefined;
}

export async function openFlagsOf({ db }: Store, incidentId: string, runId: string): Promise<string[]> {
  const where = { runId, incidentId, status: 'OPEN' };
  return (await db.escalation.findMany({ where, select: { id: true }, orderBy: { number: 'asc' } })).map(
    ({ id }) => id,
  );
}

export async function recalledRuns({ db }: Store, incidentId: string): Promise<string[]> {
  return (await db.escalation.groupBy({ by: ['runId'], where: { incidentId } })).map(({ runId }) => runId);
}

export async function recallCounts(sql: Sql, id: string): Promise<RecallCounts> {
  const [row] = await sql.query<Record<keyof RecallCounts, unknown>>(COUNTS, id);
  const count = (name: keyof RecallCounts): number => Number(row?.[name] ?? 0);
  return { outputs: count('outputs'), open: count('open'), runs: count('runs'), completed: count('completed') };
}

/** A recall goes when the last of its runs has. */
export async function pruneRecalls({ database }: Store): Promise<void> {
  await database.query(`DELETE FROM "Recall" WHERE "status" <> 'FLAGGING'
    AND NOT EXISTS (SELECT 1 FROM "Escalation" WHERE "incidentId" = "Recall"."id")`);
}

/** What they have not redone stays flagged, for another decision. */
export async function stopRecalls({ db }: Store): Promise<void> {
  await db.recall.updateMany({ where: { status: 'REDOING' }, data: { status: 'FLAGGED', request: null } });
}
