// Which runs Temporal has been told of.
import type { Sql } from '../database.ts';

export interface OutboxEntry {
  id: string;
  workflow: string;
  wakeAt: number | null;
}

const UNSENT = `SELECT "id", "workflow", "wakeAt" FROM "Run" WHERE "sentAt" IS NULL AND "wakeAt" <= $1 AND ("woken" OR "wakeAt" <= $2)
  ORDER BY "wakeAt" LIMIT $3`;
// A row that is locked is being claimed or written, and waiting for it could deadlock with a commit.
const MARK = `UPDATE "Run" SET "sentAt" = $1 WHERE "id" IN (
  SELECT "id" FROM "Run" JOIN json_to_recordset($2) AS sent ("id" text, "wakeAt" float8) USING ("id")
  WHERE "Run"."wakeAt" IS NOT DISTINCT FROM sent."wakeAt" FOR UPDATE OF "Run" SKIP LOCKED)`;
const STILL = `SELECT "id", "workflow", "wakeAt" FROM "Run" WHERE ("ownerId" IS NOT NULL OR "wakeAt" <= $1)
  AND greatest("updatedAt", "sentAt") <= $1`;

/** The due runs that have not been sent: those that were woken, and those that fell due by `overdue`. */
export function unsentRuns(sql: Sql, now: number, overdue: number, limit: number): Promise<OutboxEntry[]> {
  return sql.query(UNSENT, now, overdue, limit);
}

/** The runs that need a worker, and have been neither written nor sent since that time. */
export function stillRuns(sql: Sql, since: number): Promise<OutboxEntry[]> {
  return sql.query(STILL, since);
}

/** A run whose `wakeAt` has changed since stays unsent. */
export async function markSent(sql: Sql, entries: OutboxEntry[]): Promise<void> {
  if (entries.length > 0) await sql.query(MARK, Date.now(), JSON.stringify(entries));
}
