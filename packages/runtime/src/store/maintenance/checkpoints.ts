import type { Store } from '../index.ts';

/** Longer than the longest wait that a run sits out by default. */
const STALE_MS = 15 * 60_000;
const NAMED_RUNS = 20;

export interface CheckpointHealth {
  /** Runs that are not finished, paused or waiting. */
  active: number;
  /** Those that have committed nothing for too long, and wait for no timer. */
  stale: number;
  /** The last commit of the stalest. */
  oldestStaleAt?: number;
  /** The stalest few. */
  staleRunIds: string[];
}

export async function checkpoints({ database }: Store, staleMs = STALE_MS): Promise<CheckpointHealth> {
  const active = `FROM "Run" WHERE "status" IN ('EXECUTING', 'VERIFYING', 'COMPENSATING')`;
  const [all] = await database.query<{ count: number }>(`SELECT count(*) AS "count" ${active}`);
  const stalest = await database.query<{ id: string; updatedAt: number; count: number }>(
    `SELECT "id", "updatedAt", count(*) OVER () AS "count" ${active} AND "updatedAt" < $1 AND coalesce("wakeAt", 0) < $1
      ORDER BY "updatedAt" LIMIT ${NAMED_RUNS}`,
    Date.now() - staleMs,
  );
  return {
    active: all?.count ?? 0,
    stale: stalest[0]?.count ?? 0,
    oldestStaleAt: stalest[0]?.updatedAt,
    staleRunIds: stalest.map(({ id }) => id),
  };
}
