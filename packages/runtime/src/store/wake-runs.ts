import type { Change } from './changes.ts';
import type { Sql } from './database.ts';
import { placeholders } from './statements.ts';

/** Published once `wakeRuns` has made a run due and is committed, so that whatever looks for due runs does so at once. */
export const RUNS_WOKEN: Change = { topic: 'woken', id: '' };

/** The statement of `wakeRuns`. It takes the ids, and then the time. */
export function wakeText(runIds: string[]): string {
  const time = `$${runIds.length + 1}`;
  return `UPDATE "Run" SET "woken" = TRUE, "sentAt" = NULL,
    "wakeAt" = CASE WHEN "ownerId" IS NOT NULL OR "wakeAt" <= ${time} THEN "wakeAt" ELSE ${time} END
    WHERE "id" IN (${placeholders(runIds)}) AND "finishedAt" IS NULL RETURNING "ownerId"`;
}

/**
 * Says that something which the runs wait for has been stored. A run with no owner falls due. One that has an owner
 * falls due when that releases it, as the owner may not have seen the news. A claim clears the mark, and the new owner
 * looks for itself afterwards. Resolves with whether any fell due.
 */
export async function wakeRuns(sql: Sql, runIds: string[], now: number): Promise<boolean> {
  if (runIds.length === 0) return false;
  const woken = await sql.query<{ ownerId: string | null }>(wakeText(runIds), ...runIds, now);
  return woken.some(({ ownerId }) => ownerId === null);
}
