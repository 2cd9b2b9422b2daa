// Finding the runs that need an owner. `programs` are the workflows whose plain functions the asking process has.
import { isFinished, type RunStatus } from '@reweave/engine';
import type { Sql, Value } from './database.ts';
import { inParts, placeholders } from './statements.ts';

export interface RunToAdopt {
  id: string;
  ownerId: string | null;
  workflow: string;
}

/** `undisturbed` is what the time would be had the clock never been set back, which holds for a run from before. */
export interface DueBy {
  now: number;
  undisturbed: number;
}

// It steps from one workflow to the next in the index, so that the length of a backlog costs nothing.
const DUE_WORKFLOWS = `WITH RECURSIVE "names" ("name") AS (
    SELECT min("workflow") FROM "Run"
    UNION ALL SELECT (SELECT min("workflow") FROM "Run" WHERE "workflow" > "name") FROM "names" WHERE "name" IS NOT NULL)
  SELECT "name" FROM "names" WHERE (SELECT min("wakeAt") FROM "Run" WHERE "workflow" = "name") <= $1`;

/** Several conditions must exclude each other. Each is a search of its own, so that it can use its own index. */
function find(sql: Sql, programs: string[], where: string[], rest: string, ...values: Value[]): Promise<RunToAdopt[]> {
  const names = programs.map((_, place) => `$${values.length + place + 1}`);
  const isOurs = `NOT "hasFunctions"${names.length > 0 ? ` OR "workflow" || '' IN (${names.join(', ')})` : ''}`;
  const searches = where.map((one) => `SELECT "id", "ownerId", "workflow" FROM "Run" WHERE ${one} AND (${isOurs})`);
  return sql.query(`${searches.join(' UNION ALL ')} ${rest}`, ...values, ...programs);
}

export function runsOwnedBy(sql: Sql, programs: string[], ownerId: string): Promise<RunToAdopt[]> {
  return find(sql, programs, ['"ownerId" = $1'], '', ownerId);
}

/** Those that may have a due run. */
export async function dueWorkflows(sql: Sql, { undisturbed }: DueBy): Promise<string[]> {
  const [first] = await sql.query<{ at: number | null }>('SELECT min("wakeAt") AS "at" FROM "Run"');
  if ((first?.at ?? Infinity) > undisturbed) return [];
  return (await sql.query<{ name: string }>(DUE_WORKFLOWS, undisturbed)).map(({ name }) => name);
}

export function dueRuns(
  sql: Sql,
  programs: string[],
  workflow: string,
  { now, undisturbed }: DueBy,
  limit: number,
): Promise<RunToAdopt[]> {
  const where = '"workflow" = $4 AND "wakeAt" <= $2 AND ("wakeAt" <= $1 OR "updatedAt" > $1)';
  return find(sql, programs, [where], 'ORDER BY "wakeAt" LIMIT $3', now, undisturbed, limit, workflow);
}

/** A run that is not at rest, or was handed over or woken, is due at once, even if a clock that was ahead of this one dated it. */
export function runsAhead(sql: Sql, programs: string[], now: number, limit: number): Promise<RunToAdopt[]> {
  const restless = `"status" IN ('EXECUTING', 'VERIFYING', 'COMPENSATING') AND "wakeAt" + 0 > $1`;
  const woken = `"ownerId" IS NULL AND "woken" = TRUE AND "wakeAt" > $1 AND "status" || '' IN ('WAITING', 'PAUSED')`;
  // One that was handed over is due from its start. The latest start bounds the search, which is empty as a rule.
  const handedOver = `"wakeAt" > $1 AND "wakeAt" <= (SELECT max("startedAt") FROM "Run") AND "wakeAt" <= "startedAt"
    AND "status" || '' IN ('WAITING', 'PAUSED') AND NOT "woken"`;
  return find(sql, programs, [restless, woken, handedOver], 'LIMIT $2', now, limit);
}

/** The runs with plain functions whose owner has written nothing since that time. */
export function stillProgramRuns(sql: Sql, programs: string[], since: number): Promise<RunToAdopt[]> {
  return find(sql, programs, ['"hasFunctions" AND "ownerId" IS NOT NULL AND "updatedAt" <= $1'], '', since);
}

/** The workflow's due runs that have plain functions. */
export function dueProgramRuns(sql: Sql, workflow: string, now: number, limit: number): Promise<RunToAdopt[]> {
  const where = '"workflow" = $3 AND "hasFunctions" AND "wakeAt" <= $1';
  return find(sql, [workflow], [where], 'ORDER BY "wakeAt" LIMIT $2', now, limit, workflow);
}

export async function runOwners(sql: Sql): Promise<string[]> {
  const rows = await sql.query<{ ownerId: string }>('SELECT DISTINCT "ownerId" FROM "Run" WHERE "ownerId" IS NOT NULL');
  return rows.map(({ ownerId }) => ownerId);
}

/** Whether at least this many of the workflow's runs are due and have no owner. */
export async function queueHolds(sql: Sql, workflow: string, now: number, count: number): Promise<boolean> {
  const last = 'SELECT 1 FROM "Run" WHERE "workflow" = $1 AND "wakeAt" <= $2 LIMIT 1 OFFSET $3';
  return (await sql.query(last, workflow, now, count - 1)).length > 0;
}

/** The released runs that a timer wakes by then, earliest first. */
export async function wakingBy(sql: Sql, time: number): Promise<string[]> {
  const runs = await sql.query<{ id: string }>(
    `SELECT "id" FROM "Run" WHERE "wakeAt" <= $1 AND ("status" || '' = 'WAITING' OR "retryingCount" > 0) ORDER BY "wakeAt"`,
    time,
  );
  return runs.map(({ id }) => id);
}

/** Those of these runs that are stored and have not ended. */
export async function unfinishedAmong(sql: Sql, runIds: string[]): Promise<Set<string>> {
  const unfinished = new Set<string>();
  for (const part of inParts(runIds)) {
    const select = `SELECT "id", "status" FROM "Run" WHERE "id" IN (${placeholders(part)})`;
    for (const { id, status } of await sql.query<{ id: string; status: RunStatus }>(select, ...part))
      if (!isFinished(status)) unfinished.add(id);
  }
  return unfinished;
}
