/** The same failure in this many tries, with no success between, stops a job. */
export const REPEATS_TO_STOP = 5;
export const JUDGED_A_PASS = 100;

export const TAKE_TURN = `UPDATE "Replay" SET "nextAt" = $3 WHERE "id" = $1 AND "nextAt" = $2 AND "status" = 'RUNNING' RETURNING "id"`;
export const TAKE_ITEM = `UPDATE "ReplayItem" SET "status" = 'STARTING', "updatedAt" = $2 WHERE "replayId" = $1 AND "letterId" =
  (SELECT "letterId" FROM "ReplayItem" WHERE "replayId" = $1 AND "status" = 'PENDING' ORDER BY "position" LIMIT 1) RETURNING *`;
export const MOVED_ON = `SELECT "item".*, "Run"."status" AS "runStatus", "category" FROM "ReplayItem" AS "item"
  LEFT JOIN "Run" ON "Run"."id" = "item"."runId" LEFT JOIN "DeadLetter" ON "DeadLetter"."id" = "letterId"
  WHERE "item"."status" IN ('RUNNING', 'WAITING') AND ("Run"."id" IS NULL OR "Run"."finishedAt" IS NOT NULL
    OR ("Run"."status" = 'PAUSED') != ("item"."status" = 'WAITING')) ORDER BY "Run"."updatedAt" LIMIT ${JUDGED_A_PASS}`;
export const REPEATED_FAILURE = `SELECT max("message") AS "message" FROM "ReplayItem"
  WHERE "replayId" = $1 AND "status" IN ('FAILED', 'WAITING') AND "fingerprint" IS NOT NULL AND "updatedAt" >=
    (SELECT coalesce(max("updatedAt"), 0) FROM "ReplayItem" WHERE "replayId" = $1 AND "status" = 'SUCCEEDED')
  GROUP BY "fingerprint" HAVING count(DISTINCT coalesce("runId", "letterId")) >= ${REPEATS_TO_STOP}`;
// A job that left nothing to do keeps its key, so that the same request gives it again.
export const COMPLETE = `UPDATE "Replay" SET "status" = 'COMPLETED', "finishedAt" = $2, "liveKey" = CASE WHEN EXISTS
    (SELECT 1 FROM "ReplayItem" WHERE "replayId" = $1 AND "status" IN ('FAILED', 'SKIPPED')) THEN NULL ELSE "liveKey" END
  WHERE "id" = $1 AND "status" = 'RUNNING' RETURNING "id"`;

const has = (statuses: string): string =>
  `EXISTS (SELECT 1 FROM "ReplayItem" WHERE "replayId" = $1 AND "status" IN (${statuses}))`;
/** A run that is `WAITING` may stay so for days, and needs no close watch. */
const BUSY = `EXISTS (SELECT 1 FROM "ReplayItem" WHERE "replayId" = $1 AND "status" IN ('STARTING', 'RUNNING')
  AND NOT EXISTS (SELECT 1 FROM "Run" WHERE "Run"."id" = "ReplayItem"."runId" AND "Run"."status" = 'WAITING'))`;
// One statement, as an item could move from one status to another between two.
export const OPEN_ITEMS = `SELECT ${has("'PENDING'")} AS "pending", ${BUSY} AS "running", ${has("'RUNNING', 'WAITING'")} AS "waiting"`;
