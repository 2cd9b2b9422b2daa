import type { TrialResult } from '@reweave/engine';
import type { Sql } from './database.ts';

/** Enough to hold five tries of a repair that is made only every tenth run, though the node fails in several ways. */
const RUNS_READ = 200;

/** How the repairs of a node as it is written fared in the latest runs that needed one, newest first. */
export async function trialResults(sql: Sql, subject: string, exceptRunId: string): Promise<TrialResult[]> {
  const rows = await sql.query<{ runId: string; failure: string; repair: string; helped: number | bigint | null }>(
    `SELECT "runId", "failure", "repair", MAX(CASE WHEN "helped" THEN 1 WHEN NOT "helped" THEN 0 END) AS "helped"
      FROM "GraphMutation" WHERE "subject" = $1 AND "runId" IN
        (SELECT DISTINCT "runId" FROM "GraphMutation" WHERE "subject" = $1 AND "runId" <> $2 ORDER BY "runId" DESC LIMIT $3)
      GROUP BY "runId", "failure", "repair" ORDER BY "runId" DESC`,
    subject,
    exceptRunId,
    RUNS_READ,
  );
  return rows.map(({ helped, ...row }) => ({ ...row, helped: helped === null ? undefined : Number(helped) === 1 }));
}
