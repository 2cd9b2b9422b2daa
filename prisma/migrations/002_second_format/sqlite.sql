DROP TRIGGER IF EXISTS "Event_no_delete";

-- DropIndex
DROP INDEX "DeadLetter_by_recovery";

-- DropIndex
DROP INDEX "DeadLetter_at_id_idx";

-- AlterTable
ALTER TABLE "Token" ADD COLUMN "expiresAt" REAL;
ALTER TABLE "Token" ADD COLUMN "groups" TEXT;
ALTER TABLE "Token" ADD COLUMN "person" TEXT;
ALTER TABLE "Token" ADD COLUMN "subject" TEXT;
ALTER TABLE "Token" ADD COLUMN "workflows" TEXT;

-- AlterTable
ALTER TABLE "Replay" ADD COLUMN "plan" TEXT;
ALTER TABLE "Replay" ADD COLUMN "workflows" TEXT;

-- AlterTable
ALTER TABLE "ReplayItem" ADD COLUMN "plan" TEXT;

-- AlterTable
ALTER TABLE "RunSource" ADD COLUMN "longKey" TEXT;

-- AlterTable
ALTER TABLE "DeadLetter" ADD COLUMN "dismissReason" TEXT;
ALTER TABLE "DeadLetter" ADD COLUMN "dismissedAt" REAL;
ALTER TABLE "DeadLetter" ADD COLUMN "dismissedBy" TEXT;

-- AlterTable
ALTER TABLE "Observation" ADD COLUMN "model" TEXT;

-- CreateTable
CREATE TABLE "File" (
    "hash" TEXT NOT NULL PRIMARY KEY,
    "bytes" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "FileChunk" (
    "hash" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "data" BLOB NOT NULL,

    PRIMARY KEY ("hash", "position")
);

-- CreateTable
CREATE TABLE "FileHolder" (
    "holder" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "name" TEXT,
    "at" REAL NOT NULL,

    PRIMARY KEY ("holder", "hash", "type")
);

-- CreateTable
CREATE TABLE "Pace" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "freeAt" REAL NOT NULL,
    "takenAt" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "LearnedPace" (
    "route" TEXT NOT NULL PRIMARY KEY,
    "version" INTEGER NOT NULL,
    "forgottenAt" REAL NOT NULL,
    "state" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Recall" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "workflow" TEXT NOT NULL,
    "nodeId" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "startedBy" TEXT NOT NULL,
    "startedAt" REAL NOT NULL,
    "status" TEXT NOT NULL,
    "targets" TEXT,
    "request" TEXT,
    "decidedBy" TEXT,
    "perSecond" REAL,
    "nextAt" REAL NOT NULL,
    "lastRunId" TEXT NOT NULL,
    "refusals" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Exchange" (
    "runId" TEXT NOT NULL,
    "nodeId" TEXT NOT NULL,
    "attempt" INTEGER NOT NULL,
    "sent" TEXT,
    "received" TEXT,

    PRIMARY KEY ("runId", "nodeId", "attempt")
);

-- CreateTable
CREATE TABLE "RunSearch" (
    "runId" TEXT NOT NULL PRIMARY KEY,
    "text" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "RunTally" (
    "runId" TEXT NOT NULL PRIMARY KEY,
    "workflow" TEXT NOT NULL,
    "entries" TEXT NOT NULL,
    "ended" BOOLEAN NOT NULL,
    "removed" BOOLEAN NOT NULL DEFAULT false
);

-- CreateTable
CREATE TABLE "Place" (
    "runId" TEXT NOT NULL PRIMARY KEY,
    "line" TEXT NOT NULL,
    "position" REAL NOT NULL,
    "runs" INTEGER NOT NULL,
    "admitted" BOOLEAN NOT NULL
);

-- CreateTable
CREATE TABLE "Trigger" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "version" INTEGER NOT NULL,
    "record" TEXT NOT NULL,
    "alert" TEXT
);

-- CreateTable
CREATE TABLE "Value" (
    "runId" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "text" TEXT NOT NULL,

    PRIMARY KEY ("runId", "hash")
);

-- CreateTable
CREATE TABLE "SentEvent" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "topic" TEXT NOT NULL,
    "nameTopic" TEXT NOT NULL,
    "data" TEXT NOT NULL,
    "at" REAL NOT NULL,
    "workflows" TEXT,
    "delivered" BOOLEAN NOT NULL
);

-- CreateTable
CREATE TABLE "Listener" (
    "topic" TEXT NOT NULL,
    "runId" TEXT NOT NULL,

    PRIMARY KEY ("topic", "runId")
);

-- RedefineTables
PRAGMA defer_foreign_keys=ON;
PRAGMA foreign_keys=OFF;
CREATE TABLE "new_Run" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "workflow" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "idempotencyKey" TEXT,
    "replayOf" TEXT,
    "startedAt" REAL NOT NULL,
    "finishedAt" REAL,
    "updatedAt" REAL NOT NULL,
    "costUsd" REAL NOT NULL,
    "repairCostUsd" REAL NOT NULL,
    "tokens" REAL NOT NULL,
    "costKnown" BOOLEAN NOT NULL DEFAULT true,
    "degraded" BOOLEAN NOT NULL DEFAULT false,
    "title" TEXT,
    "level" INTEGER,
    "nodeCount" INTEGER NOT NULL,
    "doneCount" INTEGER NOT NULL,
    "retryingCount" INTEGER NOT NULL,
    "waitingCount" INTEGER NOT NULL,
    "rowCount" INTEGER NOT NULL,
    "record" TEXT NOT NULL,
    "checksum" TEXT NOT NULL,
    "hasFunctions" BOOLEAN NOT NULL DEFAULT false,
    "ownerId" TEXT,
    "fence" INTEGER NOT NULL,
    "wakeAt" REAL,
    "sentAt" REAL,
    "woken" BOOLEAN NOT NULL DEFAULT false,
    "headSeq" INTEGER NOT NULL,
    "headHash" TEXT NOT NULL,
    "headSignature" TEXT,
    "convertedSeq" INTEGER NOT NULL DEFAULT 0,
    "tallied" BOOLEAN NOT NULL DEFAULT false
);
INSERT INTO "new_Run" ("checksum", "costUsd", "doneCount", "fence", "finishedAt", "headHash", "headSeq", "headSignature", "id", "idempotencyKey", "level", "nodeCount", "ownerId", "record", "repairCostUsd", "replayOf", "retryingCount", "rowCount", "sentAt", "startedAt", "status", "tallied", "tokens", "updatedAt", "waitingCount", "wakeAt", "workflow") SELECT "checksum", "costUsd", "doneCount", "fence", "finishedAt", "headHash", "headSeq", "headSignature", "id", "idempotencyKey", "level", "nodeCount", "ownerId", "record", "repairCostUsd", "replayOf", "retryingCount", "rowCount", "sentAt", "startedAt", "status", "tallied", "tokens", "updatedAt", "waitingCount", "wakeAt", "workflow" FROM "Run";
DROP TABLE "Run";
ALTER TABLE "new_Run" RENAME TO "Run";
CREATE INDEX "Run_workflow_id_idx" ON "Run"("workflow", "id");
CREATE INDEX "Run_workflow_wakeAt_idx" ON "Run"("workflow", "wakeAt");
CREATE INDEX "Run_by_status" ON "Run"("status", "id", "startedAt", "level", "workflow");
CREATE INDEX "Run_startedAt_idx" ON "Run"("startedAt");
CREATE INDEX "Run_ownerId_woken_wakeAt_idx" ON "Run"("ownerId", "woken", "wakeAt");
CREATE INDEX "Run_wakeAt_idx" ON "Run"("wakeAt");
CREATE INDEX "Run_sentAt_wakeAt_idx" ON "Run"("sentAt", "wakeAt");
CREATE INDEX "Run_replayOf_idx" ON "Run"("replayOf");
CREATE INDEX "Run_by_level" ON "Run"("level", "id", "startedAt", "status", "workflow");
CREATE INDEX "Run_tallied_idx" ON "Run"("tallied");
CREATE UNIQUE INDEX "Run_workflow_idempotencyKey_key" ON "Run"("workflow", "idempotencyKey");
CREATE TABLE "new_GraphMutation" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "runId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "workflow" TEXT NOT NULL,
    "nodeId" TEXT NOT NULL DEFAULT '',
    "model" TEXT,
    "at" REAL NOT NULL,
    "type" TEXT NOT NULL,
    "level" INTEGER NOT NULL,
    "strategy" TEXT NOT NULL,
    "system" TEXT NOT NULL,
    "helped" BOOLEAN,
    "repairCostUsd" REAL,
    "subject" TEXT,
    "failure" TEXT,
    "repair" TEXT,
    "record" TEXT NOT NULL,
    "checksum" TEXT NOT NULL
);
INSERT INTO "new_GraphMutation" ("at", "checksum", "helped", "id", "level", "number", "record", "repairCostUsd", "runId", "strategy", "system", "type", "workflow") SELECT "at", "checksum", "helped", "id", "level", "number", "record", "repairCostUsd", "runId", "strategy", "system", "type", "workflow" FROM "GraphMutation";
DROP TABLE "GraphMutation";
ALTER TABLE "new_GraphMutation" RENAME TO "GraphMutation";
CREATE INDEX "GraphMutation_by_run" ON "GraphMutation"("runId", "number");
CREATE INDEX "GraphMutation_by_subject" ON "GraphMutation"("subject", "runId", "failure", "repair", "helped");
CREATE INDEX "GraphMutation_by_time" ON "GraphMutation"("at", "runId", "number", "workflow", "type", "level", "strategy", "system", "helped", "nodeId", "model", "repairCostUsd");
CREATE TABLE "new_Escalation" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "runId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "workflow" TEXT NOT NULL,
    "nodeId" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "audience" TEXT NOT NULL,
    "incidentId" TEXT NOT NULL,
    "openedAt" REAL NOT NULL,
    "deadlineAt" REAL,
    "closedAt" REAL,
    "parked" BOOLEAN NOT NULL,
    "quietUntil" REAL NOT NULL DEFAULT 0,
    "reminders" INTEGER NOT NULL,
    "record" TEXT NOT NULL,
    "checksum" TEXT NOT NULL,
    "announced" INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "new_Escalation" ("announced", "audience", "checksum", "deadlineAt", "id", "incidentId", "kind", "nodeId", "number", "openedAt", "parked", "record", "reminders", "runId", "status", "workflow") SELECT "announced", "audience", "checksum", "deadlineAt", "id", "incidentId", "kind", "nodeId", "number", "openedAt", "parked", "record", "reminders", "runId", "status", "workflow" FROM "Escalation";
DROP TABLE "Escalation";
ALTER TABLE "new_Escalation" RENAME TO "Escalation";
CREATE INDEX "Escalation_runId_number_idx" ON "Escalation"("runId", "number");
CREATE INDEX "Escalation_by_status" ON "Escalation"("status", "openedAt", "id", "incidentId", "audience");
CREATE INDEX "Escalation_by_incident" ON "Escalation"("incidentId", "status", "openedAt", "id", "workflow", "runId", "deadlineAt", "audience");
CREATE INDEX "Escalation_to_announce" ON "Escalation"("status", "incidentId", "audience", "announced", "reminders", "quietUntil");
CREATE INDEX "Escalation_parked_status_incidentId_idx" ON "Escalation"("parked", "status", "incidentId");
CREATE INDEX "Escalation_openedAt_id_idx" ON "Escalation"("openedAt", "id");
CREATE INDEX "Escalation_closedAt_id_audience_idx" ON "Escalation"("closedAt", "id", "audience");
CREATE TABLE "new_Tally" (
    "topic" TEXT NOT NULL,
    "spanMs" INTEGER NOT NULL,
    "at" REAL NOT NULL,
    "workflow" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "level" INTEGER NOT NULL,
    "count" INTEGER NOT NULL,
    "degraded" INTEGER NOT NULL DEFAULT 0,
    "unpriced" INTEGER NOT NULL DEFAULT 0,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "repairs" INTEGER NOT NULL DEFAULT 0,
    "helped" INTEGER NOT NULL,
    "didNotHelp" INTEGER NOT NULL,
    "timeMs" REAL NOT NULL DEFAULT 0,
    "costUsd" REAL NOT NULL,
    "repairCostUsd" REAL NOT NULL,
    "tokens" REAL NOT NULL,

    PRIMARY KEY ("topic", "spanMs", "at", "workflow", "name", "level")
);
INSERT INTO "new_Tally" ("at", "costUsd", "count", "didNotHelp", "helped", "level", "name", "repairCostUsd", "spanMs", "tokens", "topic", "workflow") SELECT "at", "costUsd", "count", "didNotHelp", "helped", "level", "name", "repairCostUsd", "spanMs", "tokens", "topic", "workflow" FROM "Tally";
DROP TABLE "Tally";
ALTER TABLE "new_Tally" RENAME TO "Tally";
PRAGMA foreign_keys=ON;
PRAGMA defer_foreign_keys=OFF;

-- CreateIndex
CREATE INDEX "FileHolder_hash_idx" ON "FileHolder"("hash");

-- CreateIndex
CREATE INDEX "Recall_status_idx" ON "Recall"("status");

-- CreateIndex
CREATE INDEX "Recall_workflow_startedAt_idx" ON "Recall"("workflow", "startedAt");

-- CreateIndex
CREATE INDEX "RunTally_removed_idx" ON "RunTally"("removed");

-- CreateIndex
CREATE INDEX "Place_line_position_idx" ON "Place"("line", "position");

-- CreateIndex
CREATE INDEX "SentEvent_topic_at_idx" ON "SentEvent"("topic", "at");

-- CreateIndex
CREATE INDEX "SentEvent_nameTopic_at_idx" ON "SentEvent"("nameTopic", "at");

-- CreateIndex
CREATE INDEX "SentEvent_delivered_idx" ON "SentEvent"("delivered");

-- CreateIndex
CREATE INDEX "SentEvent_at_idx" ON "SentEvent"("at");

-- CreateIndex
CREATE INDEX "Listener_runId_idx" ON "Listener"("runId");

-- CreateIndex
CREATE INDEX "AuditEntry_action_at_id_by_idx" ON "AuditEntry"("action", "at", "id", "by");

-- CreateIndex
CREATE INDEX "DeadLetter_by_recovery" ON "DeadLetter"("recovered", "dismissedAt", "at", "fingerprint");

-- CreateIndex
CREATE INDEX "DeadLetter_dismissedAt_at_id_idx" ON "DeadLetter"("dismissedAt", "at", "id");
