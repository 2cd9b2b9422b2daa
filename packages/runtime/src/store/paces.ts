import type { Sql } from './database.ts';

/** A turn that is taken late by up to this does not delay the next, so that timers' lateness costs no throughput. */
export const SLACK_MS = 20;
/** Machines' clocks may differ by this. A turn from further ahead was taken before the clock was set back. */
export const SKEW_MS = 5000;

/** Takes the turn if it is due, and puts the next `costMs` later. Otherwise gives how long it is until it is due. */
export async function takeTurn(sql: Sql, id: string, costMs: number, now: number): Promise<number> {
  const taken = await sql.query(
    `INSERT INTO "Pace" ("id", "freeAt", "takenAt") VALUES ($1, $2, $3) ON CONFLICT ("id") DO UPDATE
      SET "takenAt" = $3, "freeAt" = CASE WHEN "Pace"."freeAt" BETWEEN $4 AND $3 THEN "Pace"."freeAt" + $5 ELSE $2 END
      WHERE "Pace"."freeAt" <= $3 OR "Pace"."takenAt" > $6 RETURNING "id"`,
    id,
    now + costMs,
    now,
    now - SLACK_MS,
    costMs,
    now + SKEW_MS,
  );
  if (taken.length > 0) return 0;
  const [row] = await sql.query<{ freeAt: number }>('SELECT "freeAt" FROM "Pace" WHERE "id" = $1', id);
  return Math.max(1, Math.ceil((row?.freeAt ?? now) - now));
}

/** Moves the next turn, later or earlier. */
export async function shiftTurn(sql: Sql, id: string, byMs: number): Promise<void> {
  await sql.query('UPDATE "Pace" SET "freeAt" = "freeAt" + $2 WHERE "id" = $1', id, byMs);
}
