// A run has one replay at most, so a piece of work and its replays form a line. A letter anywhere on it stands for
// that work, and replaying the letter replays the line's last run: no two letters can have the work done twice.
import type { RunStatus } from '@reweave/engine';
import type { Sql } from './database.ts';

export interface LineageRun {
  id: string;
  status: RunStatus;
  finishedAt: number | null;
}

// UNION, so that rows which have been edited into a circle end it too.
const LINEAGE = `WITH RECURSIVE
  "earlier" ("id", "replayOf") AS (SELECT "id", "replayOf" FROM "Run" WHERE "id" = $1
    UNION SELECT "Run"."id", "Run"."replayOf" FROM "earlier" JOIN "Run" ON "Run"."id" = "earlier"."replayOf"),
  "line" ("id") AS (SELECT "id" FROM "earlier" UNION SELECT "Run"."id" FROM "line" JOIN "Run" ON "Run"."replayOf" = "line"."id")
  SELECT "id", "replayOf", "status", "finishedAt" FROM "Run" WHERE "id" IN (SELECT "id" FROM "line")`;

/** The runs that tried this run's work, first to last. */
export async function lineageOf(sql: Sql, runId: string): Promise<LineageRun[]> {
  const runs = await sql.query<LineageRun & { replayOf: string | null }>(LINEAGE, runId);
  const line: LineageRun[] = [];
  // By their links, as two machines' clocks may disagree.
  let run = runs.find(({ replayOf }) => !runs.some(({ id }) => id === replayOf));
  for (; run; run = runs.find(({ replayOf }) => replayOf === line.at(-1)?.id)) line.push(run);
  return line;
}

/** Makes the one replay of a run, however many ask for it. */
export function replayKey(runId: string): string {
  return `replay:${runId}`;
}
