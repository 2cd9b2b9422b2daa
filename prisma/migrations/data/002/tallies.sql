-- Format 1 counted a run as it first ended, so every run is counted afresh. Those that had ended are not traced again.
INSERT INTO "RunTally" ("runId", "workflow", "entries", "ended")
  SELECT "id", "workflow", '[]', TRUE FROM "Run" WHERE "tallied";
UPDATE "Run" SET "tallied" = FALSE WHERE "tallied";

-- The totals for all time keep the days on which retention has removed all of a workflow's runs.
INSERT INTO "Tally" (
  "topic", "spanMs", "at", "workflow", "name", "level", "count", "helped", "didNotHelp", "costUsd", "repairCostUsd", "tokens"
)
  SELECT "topic", 0, 0, "workflow", "name", "level",
    SUM("count"), SUM("helped"), SUM("didNotHelp"), SUM("costUsd"), SUM("repairCostUsd"), SUM("tokens")
  FROM "Tally"
  WHERE "spanMs" = 86400000 AND ("workflow", CAST("at" AS BIGINT) / 86400000) NOT IN
    (SELECT DISTINCT "workflow", CAST("startedAt" AS BIGINT) / 86400000 FROM "Run")
  GROUP BY "topic", "workflow", "name", "level";
DELETE FROM "Tally" WHERE "spanMs" > 0;
