// Finding the runs that need an owner. `programs` are the workflows whose plain functions the asking process has.
import type { Sql, Value } from './database.ts';

export interface Stray {
  id: string;
  ownerId: string | null;
}

function find(sql: Sql, programs: string[], where: string, rest: string, ...values: Value[]): Promise<Stray[]> {
  const names = programs.map((_, place) => `$${values.length + place + 1}`);
  const isOurs = `NOT "hasFunctions"${names.length > 0 ? ` OR "workflow" || '' IN (${names.join(', ')})` : ''}`;
  return sql.query(`SELECT "id", "ownerId" FROM "Run" WHERE ${where} AND (${isOurs}) ${rest}`, ...values, ...programs);
}

export function runsOwnedBy(sql: Sql, programs: string[], ownerId: string): Promise<Stray[]> {
  return find(sql, programs, '"ownerId" = $1', '', ownerId);
}

/** `undisturbed` is what the time would be had the clock never been set back, which holds for a run from before. */
export function dueRuns(
  sql: Sql,
  programs: string[],
  now: number,
  undisturbed: number,
  limit: number,
): Promise<Stray[]> {
  const where = '"wakeAt" <= $2 AND ("wakeAt" <= $1 OR "updatedAt" > $1)';
  return find(sql, programs, where, 'ORDER BY "wakeAt" LIMIT $3', now, undisturbed, limit);
}

/** A run that is not at rest, or has been woken, is due at once, even if a clock that was ahead of this one dated it. */
export async function runsAhead(sql: Sql, programs: string[], now: number, limit: number): Promise<Stray[]> {
  const restless = `"status" IN ('EXECUTING', 'VERIFYING', 'COMPENSATING') AND "wakeAt" + 0 > $1`;
  const woken = `"ownerId" IS NULL AND "woken" = TRUE AND "wakeAt" > $1 AND "status" || '' IN ('WAITING', 'PAUSED')`;
  return [
    ...(await find(sql, programs, restless, 'LIMIT $2', now, limit)),
    ...(await find(sql, programs, woken, 'LIMIT $2', now, limit)),
  ];
}

/** Of the runs with plain functions: those that are due, and those whose owner has written nothing since `stillSince`. */
export async function programRuns(
  sql: Sql,
  programs: string[],
  now: number,
  stillSince: number,
  limit: number,
): Promise<Stray[]> {
  const still = '"hasFunctions" AND "ownerId" IS NOT NULL AND "updatedAt" <= $1';
  return [
    ...(await find(sql, programs, '"hasFunctions" AND "wakeAt" <= $1', 'ORDER BY "wakeAt" LIMIT $2', now, limit)),
    ...(await find(sql, programs, still, '', stillSince)),
  ];
}

export async function runOwners(sql: Sql): Promise<string[]> {
  const rows = await sql.query<{ ownerId: string }>('SELECT DISTINCT "ownerId" FROM "Run" WHERE "ownerId" IS NOT NULL');
  return rows.map(({ ownerId }) => ownerId);
}

/** Whether at least this many runs are due and have no owner. */
export async function queueHolds(sql: Sql, now: number, count: number): Promise<boolean> {
  return (await sql.query('SELECT 1 FROM "Run" WHERE "wakeAt" <= $1 LIMIT 1 OFFSET $2', now, count - 1)).length > 0;
}

/** The released runs that a timer wakes by then, the first first. */
export async function wakingBy(sql: Sql, time: number): Promise<string[]> {
  const runs = await sql.query<{ id: string }>(
    `SELECT "id" FROM "Run" WHERE "wakeAt" <= $1 AND ("status" || '' = 'WAITING' OR "retryingCount" > 0) ORDER BY "wakeAt"`,
    time,
  );
  return runs.map(({ id }) => id);
}
