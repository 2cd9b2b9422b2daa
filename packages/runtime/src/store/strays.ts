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

/** A run that is not at rest is due at once, even if it was let go by a clock that was ahead of this one. */
export function runsAhead(sql: Sql, programs: string[], now: number, limit: number): Promise<Stray[]> {
  const where = `"status" IN ('EXECUTING', 'VERIFYING', 'COMPENSATING') AND "wakeAt" + 0 > $1`;
  return find(sql, programs, where, 'LIMIT $2', now, limit);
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
