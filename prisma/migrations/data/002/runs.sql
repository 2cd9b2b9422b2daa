-- The store converts the records of the runs that are listed here before it opens, and never replays their old events.
UPDATE "Run" SET "convertedSeq" = "headSeq";
CREATE TABLE "_Unconverted" ("runId" TEXT NOT NULL PRIMARY KEY);
INSERT INTO "_Unconverted" SELECT "id" FROM "Run";

-- A fix is converted with its run. Without that, the failure that it answers can no longer be recognised.
UPDATE "RememberedFix" SET "revokedAt" = "at", "revokedBy" = 'reweave'
  WHERE "revokedAt" IS NULL AND NOT EXISTS (SELECT 1 FROM "Run" WHERE "Run"."id" = "runId");
