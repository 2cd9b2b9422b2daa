// Small facts about runs.
import type { RunStatus } from '@reweave/engine';
import type { Sql } from './database.ts';
import type * as Row from './generated/sqlite/browser.ts';
import { inParts, placeholders } from './statements.ts';

/** Who drives a run, when it is due and how far its log goes, read without loading it. */
export interface RunPosition {
  status: RunStatus;
  ownerId: string | null;
  wakeAt: number | null;
  updatedAt: number;
  headSeq: number;
  workflow: string;
  hasFunctions: boolean;
}

/** A restore writes by the clock of the day, which may lie before the run's earlier events. */
const LATEST_TIME = `SELECT max("at") AS "at" FROM
  (SELECT "updatedAt" AS "at" FROM "Run" WHERE "id" = $1 UNION ALL SELECT "at" FROM "Event" WHERE "runId" = $1) AS "times"`;

export async function findRunPosition(sql: Sql, runId: string): Promise<RunPosition | undefined> {
  const [run] = await sql.query<RunPosition>(
    'SELECT "status", "ownerId", "wakeAt", "updatedAt", "headSeq", "workflow", "hasFunctions" FROM "Run" WHERE "id" = $1',
    runId,
  );
  return run;
}

/** The latest time that is stored of the run. */
export async function latestTimeOf(sql: Sql, runId: string): Promise<number> {
  const [latest] = await sql.query<{ at: number }>(LATEST_TIME, runId);
  return Number(latest?.at);
}

/** Its fencing token, if it has no owner. */
export async function unownedFence(sql: Sql, runId: string): Promise<number | undefined> {
  const select = 'SELECT "fence" FROM "Run" WHERE "id" = $1 AND "ownerId" IS NULL';
  return (await sql.query<{ fence: number }>(select, runId))[0]?.fence;
}

export async function isUnfinished(sql: Sql, runId: string): Promise<boolean> {
  return (await sql.query('SELECT 1 FROM "Run" WHERE "id" = $1 AND "finishedAt" IS NULL', runId)).length > 0;
}

/** The run's current workflow, as JSON. */
export async function storedWorkflow(sql: Sql, runId: string): Promise<string | undefined> {
  const [row] = await sql.query<{ workflow: string }>('SELECT "workflow" FROM "RunSource" WHERE "runId" = $1', runId);
  return row?.workflow;
}

/** As `storedWorkflow`, with each text once. */
export async function storedWorkflows(sql: Sql, runIds: string[]): Promise<string[]> {
  const sources = new Set<string>();
  for (const part of inParts(runIds)) {
    const select = `SELECT DISTINCT "workflow" FROM "RunSource" WHERE "runId" IN (${placeholders(part)})`;
    for (const { workflow } of await sql.query<{ workflow: string }>(select, ...part)) sources.add(workflow);
  }
  return [...sources];
}

export async function storedSource(
  sql: Sql,
  runId: string,
): Promise<Pick<Row.RunSource, 'workflow' | 'input'> | undefined> {
  const select = 'SELECT "workflow", "input" FROM "RunSource" WHERE "runId" = $1';
  return (await sql.query<Pick<Row.RunSource, 'workflow' | 'input'>>(select, runId))[0];
}

/** The fencing token of each, by its id. */
export async function fencesOf(sql: Sql, runIds: string[]): Promise<Map<string, number>> {
  const fences = new Map<string, number>();
  for (const part of inParts(runIds)) {
    const select = `SELECT "id", "fence" FROM "Run" WHERE "id" IN (${placeholders(part)})`;
    for (const { id, fence } of await sql.query<Pick<Row.Run, 'id' | 'fence'>>(select, ...part)) fences.set(id, fence);
  }
  return fences;
}
