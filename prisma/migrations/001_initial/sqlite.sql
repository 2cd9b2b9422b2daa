-- CreateTable
CREATE TABLE "Change" (
    "id" INTEGER NOT NULL PRIMARY KEY,
    "origin" TEXT NOT NULL,
    "at" REAL NOT NULL,
    "changes" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Token" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "name" TEXT NOT NULL,
    "liveName" TEXT,
    "role" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "createdAt" REAL NOT NULL,
    "createdBy" TEXT NOT NULL,
    "lastUsedAt" REAL,
    "revokedAt" REAL
);

-- CreateTable
CREATE TABLE "Session" (
    "hash" TEXT NOT NULL PRIMARY KEY,
    "tokenId" TEXT,
    "expiresAt" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "AuditEntry" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "at" REAL NOT NULL,
    "by" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "reason" TEXT,
    "details" TEXT
);

-- CreateTable
CREATE TABLE "Breaker" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "scope" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "state" TEXT NOT NULL,
    "consecutiveFailures" INTEGER NOT NULL,
    "epoch" INTEGER NOT NULL,
    "changedAt" REAL NOT NULL,
    "reason" TEXT,
    "changedBy" TEXT,
    "probeAt" REAL,
    "probeId" TEXT,
    "probeExpiresAt" REAL,
    "waitUntil" REAL,
    "openedBy" TEXT,
    "lastErrorKind" TEXT,
    "lastError" TEXT,
    "lastErrorAt" REAL
);

-- CreateTable
CREATE TABLE "BreakerChange" (
    "breakerId" TEXT NOT NULL,
    "epoch" INTEGER NOT NULL,
    "fromState" TEXT NOT NULL,
    "toState" TEXT NOT NULL,
    "at" REAL NOT NULL,
    "reason" TEXT NOT NULL,
    "changedBy" TEXT,

    PRIMARY KEY ("breakerId", "epoch")
);

-- CreateTable
CREATE TABLE "BreakerTraffic" (
    "breakerId" TEXT NOT NULL,
    "minute" REAL NOT NULL,
    "calls" INTEGER NOT NULL,
    "errors" INTEGER NOT NULL,

    PRIMARY KEY ("breakerId", "minute")
);

-- CreateTable
CREATE TABLE "Incident" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "assignee" TEXT,
    "assignedAt" REAL,
    "announcedAt" REAL
);

-- CreateTable
CREATE TABLE "Notification" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "target" TEXT NOT NULL,
    "notice" TEXT NOT NULL,
    "createdAt" REAL NOT NULL,
    "dueAt" REAL NOT NULL,
    "attempts" INTEGER NOT NULL
);

-- CreateTable
CREATE TABLE "Replay" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "liveKey" TEXT,
    "status" TEXT NOT NULL,
    "startedBy" TEXT NOT NULL,
    "startedAt" REAL NOT NULL,
    "finishedAt" REAL,
    "perSecond" REAL NOT NULL,
    "input" TEXT,
    "nextAt" REAL NOT NULL,
    "stopReason" TEXT
);

-- CreateTable
CREATE TABLE "ReplayItem" (
    "replayId" TEXT NOT NULL,
    "letterId" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "status" TEXT NOT NULL,
    "runId" TEXT,
    "updatedAt" REAL NOT NULL,
    "message" TEXT,
    "fingerprint" TEXT,

    PRIMARY KEY ("replayId", "letterId")
);

-- CreateTable
CREATE TABLE "DriftEpisode" (
    "subject" TEXT NOT NULL,
    "sign" TEXT NOT NULL,
    "baseline" REAL,

    PRIMARY KEY ("subject", "sign")
);

-- CreateTable
CREATE TABLE "Run" (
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
    "level" INTEGER,
    "nodeCount" INTEGER NOT NULL,
    "doneCount" INTEGER NOT NULL,
    "retryingCount" INTEGER NOT NULL,
    "waitingCount" INTEGER NOT NULL,
    "rowCount" INTEGER NOT NULL,
    "record" TEXT NOT NULL,
    "checksum" TEXT NOT NULL,
    "ownerId" TEXT,
    "fence" INTEGER NOT NULL,
    "wakeAt" REAL,
    "sentAt" REAL,
    "headSeq" INTEGER NOT NULL,
    "headHash" TEXT NOT NULL,
    "headSignature" TEXT,
    "tallied" BOOLEAN NOT NULL DEFAULT false
);

-- CreateTable
CREATE TABLE "RunSource" (
    "runId" TEXT NOT NULL PRIMARY KEY,
    "workflow" TEXT NOT NULL,
    "input" TEXT NOT NULL,
    "checksum" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Event" (
    "runId" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,
    "type" TEXT NOT NULL,
    "at" REAL NOT NULL,
    "data" TEXT NOT NULL,
    "hash" TEXT NOT NULL,

    PRIMARY KEY ("runId", "seq")
);

-- CreateTable
CREATE TABLE "Snapshot" (
    "runId" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,
    "hash" TEXT NOT NULL,
    "compacted" BOOLEAN NOT NULL,
    "records" TEXT NOT NULL,
    "checksum" TEXT NOT NULL,

    PRIMARY KEY ("runId", "seq")
);

-- CreateTable
CREATE TABLE "Node" (
    "runId" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "status" TEXT NOT NULL,
    "removed" BOOLEAN NOT NULL,
    "seq" INTEGER NOT NULL,
    "record" TEXT NOT NULL,
    "checksum" TEXT NOT NULL,

    PRIMARY KEY ("runId", "id")
);

-- CreateTable
CREATE TABLE "GraphMutation" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "runId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "workflow" TEXT NOT NULL,
    "at" REAL NOT NULL,
    "type" TEXT NOT NULL,
    "level" INTEGER NOT NULL,
    "strategy" TEXT NOT NULL,
    "system" TEXT NOT NULL,
    "helped" BOOLEAN,
    "repairCostUsd" REAL,
    "record" TEXT NOT NULL,
    "checksum" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Escalation" (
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
    "parked" BOOLEAN NOT NULL,
    "reminders" INTEGER NOT NULL,
    "record" TEXT NOT NULL,
    "checksum" TEXT NOT NULL,
    "announced" INTEGER NOT NULL DEFAULT 0
);

-- CreateTable
CREATE TABLE "DeadLetter" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "runId" TEXT,
    "workflow" TEXT,
    "nodeId" TEXT,
    "at" REAL NOT NULL,
    "category" TEXT NOT NULL,
    "mode" TEXT NOT NULL,
    "fingerprint" TEXT NOT NULL,
    "retryable" BOOLEAN NOT NULL,
    "recovered" BOOLEAN NOT NULL,
    "record" TEXT NOT NULL,
    "checksum" TEXT NOT NULL,
    "replayRunId" TEXT
);

-- CreateTable
CREATE TABLE "Warning" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "runId" TEXT NOT NULL,
    "workflow" TEXT NOT NULL,
    "at" REAL NOT NULL,
    "kind" TEXT NOT NULL,
    "record" TEXT NOT NULL,
    "checksum" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "RememberedFix" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "runId" TEXT NOT NULL,
    "workflow" TEXT NOT NULL,
    "nodeId" TEXT NOT NULL,
    "fingerprint" TEXT NOT NULL,
    "at" REAL NOT NULL,
    "record" TEXT NOT NULL,
    "revokedAt" REAL,
    "revokedBy" TEXT
);

-- CreateTable
CREATE TABLE "RunRequest" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "runId" TEXT NOT NULL,
    "at" REAL NOT NULL,
    "request" TEXT NOT NULL,
    "answer" TEXT
);

-- CreateTable
CREATE TABLE "Observation" (
    "runId" TEXT NOT NULL,
    "nodeId" TEXT NOT NULL,
    "generation" INTEGER NOT NULL,
    "subject" TEXT NOT NULL,
    "at" REAL NOT NULL,
    "confidence" REAL,
    "scores" TEXT,
    "inputHash" TEXT NOT NULL,
    "outputHash" TEXT NOT NULL,
    "wrong" BOOLEAN NOT NULL,

    PRIMARY KEY ("runId", "nodeId", "generation")
);

-- CreateTable
CREATE TABLE "Tally" (
    "spanMs" INTEGER NOT NULL,
    "at" REAL NOT NULL,
    "workflow" TEXT NOT NULL,
    "topic" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "level" INTEGER NOT NULL,
    "count" INTEGER NOT NULL,
    "helped" INTEGER NOT NULL,
    "didNotHelp" INTEGER NOT NULL,
    "costUsd" REAL NOT NULL,
    "repairCostUsd" REAL NOT NULL,
    "tokens" REAL NOT NULL,

    PRIMARY KEY ("spanMs", "at", "workflow", "topic", "name", "level")
);

-- CreateTable
CREATE TABLE "Task" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "queue" TEXT NOT NULL,
    "runId" TEXT NOT NULL,
    "fence" INTEGER NOT NULL,
    "context" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "queuedAt" REAL NOT NULL,
    "claim" TEXT,
    "expiresAt" REAL,
    "endedAt" REAL,
    "result" TEXT
);

-- CreateTable
CREATE TABLE "WorkerQueue" (
    "name" TEXT NOT NULL PRIMARY KEY,
    "lastPollAt" REAL NOT NULL,
    "lastPolledBy" TEXT NOT NULL
);

-- CreateIndex
CREATE UNIQUE INDEX "Token_liveName_key" ON "Token"("liveName");

-- CreateIndex
CREATE UNIQUE INDEX "Token_hash_key" ON "Token"("hash");

-- CreateIndex
CREATE INDEX "AuditEntry_at_id_idx" ON "AuditEntry"("at", "id");

-- CreateIndex
CREATE INDEX "AuditEntry_subject_idx" ON "AuditEntry"("subject");

-- CreateIndex
CREATE INDEX "BreakerChange_at_idx" ON "BreakerChange"("at");

-- CreateIndex
CREATE INDEX "BreakerTraffic_minute_idx" ON "BreakerTraffic"("minute");

-- CreateIndex
CREATE INDEX "Notification_dueAt_idx" ON "Notification"("dueAt");

-- CreateIndex
CREATE UNIQUE INDEX "Replay_liveKey_key" ON "Replay"("liveKey");

-- CreateIndex
CREATE INDEX "Replay_status_idx" ON "Replay"("status");

-- CreateIndex
CREATE INDEX "Replay_startedAt_id_idx" ON "Replay"("startedAt", "id");

-- CreateIndex
CREATE INDEX "ReplayItem_replayId_status_position_idx" ON "ReplayItem"("replayId", "status", "position");

-- CreateIndex
CREATE INDEX "ReplayItem_replayId_status_updatedAt_idx" ON "ReplayItem"("replayId", "status", "updatedAt");

-- CreateIndex
CREATE INDEX "ReplayItem_status_idx" ON "ReplayItem"("status");

-- CreateIndex
CREATE INDEX "Run_workflow_id_idx" ON "Run"("workflow", "id");

-- CreateIndex
CREATE INDEX "Run_by_status" ON "Run"("status", "id", "startedAt", "level", "workflow");

-- CreateIndex
CREATE INDEX "Run_startedAt_idx" ON "Run"("startedAt");

-- CreateIndex
CREATE INDEX "Run_ownerId_idx" ON "Run"("ownerId");

-- CreateIndex
CREATE INDEX "Run_wakeAt_idx" ON "Run"("wakeAt");

-- CreateIndex
CREATE INDEX "Run_sentAt_wakeAt_idx" ON "Run"("sentAt", "wakeAt");

-- CreateIndex
CREATE INDEX "Run_replayOf_idx" ON "Run"("replayOf");

-- CreateIndex
CREATE INDEX "Run_by_level" ON "Run"("level", "id", "startedAt", "status", "workflow");

-- CreateIndex
CREATE INDEX "Run_tallied_idx" ON "Run"("tallied");

-- CreateIndex
CREATE UNIQUE INDEX "Run_workflow_idempotencyKey_key" ON "Run"("workflow", "idempotencyKey");

-- CreateIndex
CREATE INDEX "GraphMutation_by_run" ON "GraphMutation"("runId", "number", "strategy", "level", "helped", "repairCostUsd");

-- CreateIndex
CREATE INDEX "GraphMutation_by_time" ON "GraphMutation"("at", "runId", "number", "workflow", "type", "level", "strategy", "system", "helped");

-- CreateIndex
CREATE INDEX "Escalation_runId_number_idx" ON "Escalation"("runId", "number");

-- CreateIndex
CREATE INDEX "Escalation_by_status" ON "Escalation"("status", "openedAt", "id", "incidentId", "audience");

-- CreateIndex
CREATE INDEX "Escalation_by_incident" ON "Escalation"("incidentId", "status", "openedAt", "id", "workflow", "runId", "deadlineAt", "audience");

-- CreateIndex
CREATE INDEX "Escalation_to_announce" ON "Escalation"("status", "incidentId", "audience", "announced", "reminders");

-- CreateIndex
CREATE INDEX "Escalation_parked_status_incidentId_idx" ON "Escalation"("parked", "status", "incidentId");

-- CreateIndex
CREATE INDEX "Escalation_openedAt_id_idx" ON "Escalation"("openedAt", "id");

-- CreateIndex
CREATE INDEX "DeadLetter_runId_idx" ON "DeadLetter"("runId");

-- CreateIndex
CREATE INDEX "DeadLetter_by_recovery" ON "DeadLetter"("recovered", "at", "fingerprint");

-- CreateIndex
CREATE INDEX "DeadLetter_fingerprint_at_idx" ON "DeadLetter"("fingerprint", "at");

-- CreateIndex
CREATE INDEX "DeadLetter_at_id_idx" ON "DeadLetter"("at", "id");

-- CreateIndex
CREATE INDEX "Warning_runId_idx" ON "Warning"("runId");

-- CreateIndex
CREATE INDEX "Warning_at_id_idx" ON "Warning"("at", "id");

-- CreateIndex
CREATE INDEX "RememberedFix_workflow_idx" ON "RememberedFix"("workflow");

-- CreateIndex
CREATE INDEX "Observation_subject_at_idx" ON "Observation"("subject", "at");

-- CreateIndex
CREATE INDEX "Observation_at_idx" ON "Observation"("at");

-- CreateIndex
CREATE UNIQUE INDEX "Task_claim_key" ON "Task"("claim");

-- CreateIndex
CREATE INDEX "Task_status_queue_queuedAt_idx" ON "Task"("status", "queue", "queuedAt");

-- CreateIndex
CREATE INDEX "Task_runId_idx" ON "Task"("runId");
