-- DropIndex
DROP INDEX "Run_ownerId_idx";

-- DropIndex
DROP INDEX "GraphMutation_by_run";

-- DropIndex
DROP INDEX "GraphMutation_by_time";

-- DropIndex
DROP INDEX "Escalation_to_announce";

-- DropIndex
DROP INDEX "DeadLetter_by_recovery";

-- DropIndex
DROP INDEX "DeadLetter_at_id_idx";

-- AlterTable
ALTER TABLE "Token" ADD COLUMN     "expiresAt" DOUBLE PRECISION,
ADD COLUMN     "groups" TEXT COLLATE "C",
ADD COLUMN     "person" TEXT COLLATE "C",
ADD COLUMN     "subject" TEXT COLLATE "C",
ADD COLUMN     "workflows" TEXT COLLATE "C";

-- AlterTable
ALTER TABLE "Replay" ADD COLUMN     "plan" TEXT COLLATE "C",
ADD COLUMN     "workflows" TEXT COLLATE "C";

-- AlterTable
ALTER TABLE "ReplayItem" ADD COLUMN     "plan" TEXT COLLATE "C";

-- AlterTable
ALTER TABLE "Run" ADD COLUMN     "convertedSeq" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "costKnown" BOOLEAN NOT NULL DEFAULT true,
ADD COLUMN     "degraded" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "hasFunctions" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "title" TEXT COLLATE "C",
ADD COLUMN     "woken" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "RunSource" ADD COLUMN     "longKey" TEXT COLLATE "C";

-- AlterTable
ALTER TABLE "GraphMutation" ADD COLUMN     "failure" TEXT COLLATE "C",
ADD COLUMN     "model" TEXT COLLATE "C",
ADD COLUMN     "nodeId" TEXT COLLATE "C" NOT NULL DEFAULT '',
ADD COLUMN     "repair" TEXT COLLATE "C",
ADD COLUMN     "subject" TEXT COLLATE "C";

-- AlterTable
ALTER TABLE "Escalation" ADD COLUMN     "closedAt" DOUBLE PRECISION,
ADD COLUMN     "quietUntil" DOUBLE PRECISION NOT NULL DEFAULT 0;

-- AlterTable
ALTER TABLE "DeadLetter" ADD COLUMN     "dismissReason" TEXT COLLATE "C",
ADD COLUMN     "dismissedAt" DOUBLE PRECISION,
ADD COLUMN     "dismissedBy" TEXT COLLATE "C";

-- AlterTable
ALTER TABLE "Observation" ADD COLUMN     "model" TEXT COLLATE "C";

-- AlterTable
ALTER TABLE "Tally" DROP CONSTRAINT "Tally_pkey",
ADD COLUMN     "attempts" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "degraded" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "failures" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "repairs" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "timeMs" DOUBLE PRECISION NOT NULL DEFAULT 0,
ADD COLUMN     "unpriced" INTEGER NOT NULL DEFAULT 0,
ADD CONSTRAINT "Tally_pkey" PRIMARY KEY ("topic", "spanMs", "at", "workflow", "name", "level");

-- CreateTable
CREATE TABLE "File" (
    "hash" TEXT COLLATE "C" NOT NULL,
    "bytes" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "File_pkey" PRIMARY KEY ("hash")
);

-- CreateTable
CREATE TABLE "FileChunk" (
    "hash" TEXT COLLATE "C" NOT NULL,
    "position" INTEGER NOT NULL,
    "data" BYTEA NOT NULL,

    CONSTRAINT "FileChunk_pkey" PRIMARY KEY ("hash","position")
);

-- CreateTable
CREATE TABLE "FileHolder" (
    "holder" TEXT COLLATE "C" NOT NULL,
    "hash" TEXT COLLATE "C" NOT NULL,
    "type" TEXT COLLATE "C" NOT NULL,
    "name" TEXT COLLATE "C",
    "at" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "FileHolder_pkey" PRIMARY KEY ("holder","hash","type")
);

-- CreateTable
CREATE TABLE "Pace" (
    "id" TEXT COLLATE "C" NOT NULL,
    "freeAt" DOUBLE PRECISION NOT NULL,
    "takenAt" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "Pace_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "LearnedPace" (
    "route" TEXT COLLATE "C" NOT NULL,
    "version" INTEGER NOT NULL,
    "forgottenAt" DOUBLE PRECISION NOT NULL,
    "state" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "LearnedPace_pkey" PRIMARY KEY ("route")
);

-- CreateTable
CREATE TABLE "Recall" (
    "id" TEXT COLLATE "C" NOT NULL,
    "workflow" TEXT COLLATE "C" NOT NULL,
    "nodeId" TEXT COLLATE "C" NOT NULL,
    "reason" TEXT COLLATE "C" NOT NULL,
    "startedBy" TEXT COLLATE "C" NOT NULL,
    "startedAt" DOUBLE PRECISION NOT NULL,
    "status" TEXT COLLATE "C" NOT NULL,
    "targets" TEXT COLLATE "C",
    "request" TEXT COLLATE "C",
    "decidedBy" TEXT COLLATE "C",
    "perSecond" DOUBLE PRECISION,
    "nextAt" DOUBLE PRECISION NOT NULL,
    "lastRunId" TEXT COLLATE "C" NOT NULL,
    "refusals" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "Recall_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Exchange" (
    "runId" TEXT COLLATE "C" NOT NULL,
    "nodeId" TEXT COLLATE "C" NOT NULL,
    "attempt" INTEGER NOT NULL,
    "sent" TEXT COLLATE "C",
    "received" TEXT COLLATE "C",

    CONSTRAINT "Exchange_pkey" PRIMARY KEY ("runId","nodeId","attempt")
);

-- CreateTable
CREATE TABLE "RunSearch" (
    "runId" TEXT COLLATE "C" NOT NULL,
    "text" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "RunSearch_pkey" PRIMARY KEY ("runId")
);

-- CreateTable
CREATE TABLE "RunTally" (
    "runId" TEXT COLLATE "C" NOT NULL,
    "workflow" TEXT COLLATE "C" NOT NULL,
    "entries" TEXT COLLATE "C" NOT NULL,
    "ended" BOOLEAN NOT NULL,
    "removed" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "RunTally_pkey" PRIMARY KEY ("runId")
);

-- CreateTable
CREATE TABLE "Place" (
    "runId" TEXT COLLATE "C" NOT NULL,
    "line" TEXT COLLATE "C" NOT NULL,
    "position" DOUBLE PRECISION NOT NULL,
    "runs" INTEGER NOT NULL,
    "admitted" BOOLEAN NOT NULL,

    CONSTRAINT "Place_pkey" PRIMARY KEY ("runId")
);

-- CreateTable
CREATE TABLE "Trigger" (
    "id" TEXT COLLATE "C" NOT NULL,
    "version" INTEGER NOT NULL,
    "record" TEXT COLLATE "C" NOT NULL,
    "alert" TEXT COLLATE "C",

    CONSTRAINT "Trigger_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Value" (
    "runId" TEXT COLLATE "C" NOT NULL,
    "hash" TEXT COLLATE "C" NOT NULL,
    "text" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "Value_pkey" PRIMARY KEY ("runId","hash")
);

-- CreateTable
CREATE TABLE "SentEvent" (
    "id" TEXT COLLATE "C" NOT NULL,
    "topic" TEXT COLLATE "C" NOT NULL,
    "nameTopic" TEXT COLLATE "C" NOT NULL,
    "data" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "workflows" TEXT COLLATE "C",
    "delivered" BOOLEAN NOT NULL,

    CONSTRAINT "SentEvent_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Listener" (
    "topic" TEXT COLLATE "C" NOT NULL,
    "runId" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "Listener_pkey" PRIMARY KEY ("topic","runId")
);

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
CREATE INDEX "Run_workflow_wakeAt_idx" ON "Run"("workflow", "wakeAt");

-- CreateIndex
CREATE INDEX "Run_ownerId_woken_wakeAt_idx" ON "Run"("ownerId", "woken", "wakeAt");

-- CreateIndex
CREATE INDEX "GraphMutation_by_run" ON "GraphMutation"("runId", "number");

-- CreateIndex
CREATE INDEX "GraphMutation_by_subject" ON "GraphMutation"("subject", "runId", "failure", "repair", "helped");

-- CreateIndex
CREATE INDEX "GraphMutation_by_time" ON "GraphMutation"("at", "runId", "number", "workflow", "type", "level", "strategy", "system", "helped", "nodeId", "model", "repairCostUsd");

-- CreateIndex
CREATE INDEX "Escalation_to_announce" ON "Escalation"("status", "incidentId", "audience", "announced", "reminders", "quietUntil");

-- CreateIndex
CREATE INDEX "Escalation_closedAt_id_audience_idx" ON "Escalation"("closedAt", "id", "audience");

-- CreateIndex
CREATE INDEX "DeadLetter_by_recovery" ON "DeadLetter"("recovered", "dismissedAt", "at", "fingerprint");

-- CreateIndex
CREATE INDEX "DeadLetter_dismissedAt_at_id_idx" ON "DeadLetter"("dismissedAt", "at", "id");
