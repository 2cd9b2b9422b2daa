// Requests for runs that another process owns. Their answers are written by the run's commit.
import type { Sql } from './database.ts';

export interface StoredRequest {
  id: string;
  runId: string;
  /** As JSON. */
  request: string;
}

export async function addRequest(sql: Sql, { id, runId, request }: StoredRequest, at: number): Promise<void> {
  const insert = 'INSERT INTO "RunRequest" ("id", "runId", "at", "request") VALUES ($1, $2, $3, $4)';
  await sql.query(insert, id, runId, at, request);
}

export async function unansweredRequest(sql: Sql, id: string): Promise<StoredRequest | undefined> {
  const select = 'SELECT "id", "runId", "request" FROM "RunRequest" WHERE "id" = $1 AND "answer" IS NULL';
  return (await sql.query<StoredRequest>(select, id))[0];
}

/** As JSON. */
export async function answerTo(sql: Sql, id: string): Promise<string | undefined> {
  const [row] = await sql.query<{ answer: string | null }>('SELECT "answer" FROM "RunRequest" WHERE "id" = $1', id);
  return row?.answer ?? undefined;
}

export async function removeRequest(sql: Sql, id: string): Promise<void> {
  await sql.query('DELETE FROM "RunRequest" WHERE "id" = $1', id);
}
