// Finds the runs that a backtest or a recall is about.
import type { Sql } from './database.ts';

/** Newest first. */
export async function lastFinishedRuns(sql: Sql, workflow: string, count: number): Promise<string[]> {
  const rows = await sql.query<{ id: string }>(
    `SELECT "id" FROM "Run" WHERE "workflow" = $1 AND "status" || '' IN ('COMPLETED', 'FAILED', 'CANCELLED')
      ORDER BY "id" DESC LIMIT $2`,
    workflow,
    count,
  );
  return rows.map(({ id }) => id);
}

/** The runs that may have produced something in this span of time, oldest first. */
export async function runsActiveIn(
  sql: Sql,
  workflow: string,
  { from, to }: { from: number; to: number },
  limit: number,
): Promise<string[]> {
  const rows = await sql.query<{ id: string }>(
    'SELECT "id" FROM "Run" WHERE "workflow" = $1 AND "updatedAt" >= $2 AND "startedAt" <= $3 ORDER BY "id" LIMIT $4',
    ...[workflow, from, to, limit],
  );
  return rows.map(({ id }) => id);
}
