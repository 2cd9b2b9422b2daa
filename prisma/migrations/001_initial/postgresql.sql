-- CreateTable
CREATE TABLE "Change" (
    "id" BIGINT NOT NULL,
    "origin" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "changes" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "Change_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Token" (
    "id" TEXT COLLATE "C" NOT NULL,
    "name" TEXT COLLATE "C" NOT NULL,
    "liveName" TEXT COLLATE "C",
    "role" TEXT COLLATE "C" NOT NULL,
    "hash" TEXT COLLATE "C" NOT NULL,
    "createdAt" DOUBLE PRECISION NOT NULL,
    "createdBy" TEXT COLLATE "C" NOT NULL,
    "lastUsedAt" DOUBLE PRECISION,
    "revokedAt" DOUBLE PRECISION,

    CONSTRAINT "Token_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Session" (
    "hash" TEXT COLLATE "C" NOT NULL,
    "tokenId" TEXT COLLATE "C",
    "expiresAt" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "Session_pkey" PRIMARY KEY ("hash")
);

-- CreateTable
CREATE TABLE "AuditEntry" (
    "id" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "by" TEXT COLLATE "C" NOT NULL,
    "action" TEXT COLLATE "C" NOT NULL,
    "subject" TEXT COLLATE "C" NOT NULL,
    "reason" TEXT COLLATE "C",
    "details" TEXT COLLATE "C",

    CONSTRAINT "AuditEntry_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Breaker" (
    "id" TEXT COLLATE "C" NOT NULL,
    "scope" TEXT COLLATE "C" NOT NULL,
    "name" TEXT COLLATE "C" NOT NULL,
    "version" INTEGER NOT NULL,
    "state" TEXT COLLATE "C" NOT NULL,
    "consecutiveFailures" INTEGER NOT NULL,
    "epoch" INTEGER NOT NULL,
    "changedAt" DOUBLE PRECISION NOT NULL,
    "reason" TEXT COLLATE "C",
    "changedBy" TEXT COLLATE "C",
    "probeAt" DOUBLE PRECISION,
    "probeId" TEXT COLLATE "C",
    "probeExpiresAt" DOUBLE PRECISION,
    "waitUntil" DOUBLE PRECISION,
    "openedBy" TEXT COLLATE "C",
    "lastErrorKind" TEXT COLLATE "C",
    "lastError" TEXT COLLATE "C",
    "lastErrorAt" DOUBLE PRECISION,

    CONSTRAINT "Breaker_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "BreakerChange" (
    "breakerId" TEXT COLLATE "C" NOT NULL,
    "epoch" INTEGER NOT NULL,
    "fromState" TEXT COLLATE "C" NOT NULL,
    "toState" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "reason" TEXT COLLATE "C" NOT NULL,
    "changedBy" TEXT COLLATE "C",

    CONSTRAINT "BreakerChange_pkey" PRIMARY KEY ("breakerId","epoch")
);

-- CreateTable
CREATE TABLE "BreakerTraffic" (
    "breakerId" TEXT COLLATE "C" NOT NULL,
    "minute" DOUBLE PRECISION NOT NULL,
    "calls" INTEGER NOT NULL,
    "errors" INTEGER NOT NULL,

    CONSTRAINT "BreakerTraffic_pkey" PRIMARY KEY ("breakerId","minute")
);

-- CreateTable
CREATE TABLE "Incident" (
    "id" TEXT COLLATE "C" NOT NULL,
    "assignee" TEXT COLLATE "C",
    "assignedAt" DOUBLE PRECISION,
    "announcedAt" DOUBLE PRECISION,

    CONSTRAINT "Incident_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Notification" (
    "id" TEXT COLLATE "C" NOT NULL,
    "target" TEXT COLLATE "C" NOT NULL,
    "notice" TEXT COLLATE "C" NOT NULL,
    "createdAt" DOUBLE PRECISION NOT NULL,
    "dueAt" DOUBLE PRECISION NOT NULL,
    "attempts" INTEGER NOT NULL,

    CONSTRAINT "Notification_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Replay" (
    "id" TEXT COLLATE "C" NOT NULL,
    "liveKey" TEXT COLLATE "C",
    "status" TEXT COLLATE "C" NOT NULL,
    "startedBy" TEXT COLLATE "C" NOT NULL,
    "startedAt" DOUBLE PRECISION NOT NULL,
    "finishedAt" DOUBLE PRECISION,
    "perSecond" DOUBLE PRECISION NOT NULL,
    "input" TEXT COLLATE "C",
    "nextAt" DOUBLE PRECISION NOT NULL,
    "stopReason" TEXT COLLATE "C",

    CONSTRAINT "Replay_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ReplayItem" (
    "replayId" TEXT COLLATE "C" NOT NULL,
    "letterId" TEXT COLLATE "C" NOT NULL,
    "position" INTEGER NOT NULL,
    "status" TEXT COLLATE "C" NOT NULL,
    "runId" TEXT COLLATE "C",
    "updatedAt" DOUBLE PRECISION NOT NULL,
    "message" TEXT COLLATE "C",
    "fingerprint" TEXT COLLATE "C",

    CONSTRAINT "ReplayItem_pkey" PRIMARY KEY ("replayId","letterId")
);

-- CreateTable
CREATE TABLE "DriftEpisode" (
    "subject" TEXT COLLATE "C" NOT NULL,
    "sign" TEXT COLLATE "C" NOT NULL,
    "baseline" DOUBLE PRECISION,

    CONSTRAINT "DriftEpisode_pkey" PRIMARY KEY ("subject","sign")
);

-- CreateTable
CREATE TABLE "Run" (
    "id" TEXT COLLATE "C" NOT NULL,
    "workflow" TEXT COLLATE "C" NOT NULL,
    "status" TEXT COLLATE "C" NOT NULL,
    "idempotencyKey" TEXT COLLATE "C",
    "replayOf" TEXT COLLATE "C",
    "startedAt" DOUBLE PRECISION NOT NULL,
    "finishedAt" DOUBLE PRECISION,
    "updatedAt" DOUBLE PRECISION NOT NULL,
    "costUsd" DOUBLE PRECISION NOT NULL,
    "repairCostUsd" DOUBLE PRECISION NOT NULL,
    "tokens" DOUBLE PRECISION NOT NULL,
    "level" INTEGER,
    "nodeCount" INTEGER NOT NULL,
    "doneCount" INTEGER NOT NULL,
    "retryingCount" INTEGER NOT NULL,
    "waitingCount" INTEGER NOT NULL,
    "rowCount" INTEGER NOT NULL,
    "record" TEXT COLLATE "C" NOT NULL,
    "checksum" TEXT COLLATE "C" NOT NULL,
    "ownerId" TEXT COLLATE "C",
    "fence" INTEGER NOT NULL,
    "wakeAt" DOUBLE PRECISION,
    "sentAt" DOUBLE PRECISION,
    "headSeq" INTEGER NOT NULL,
    "headHash" TEXT COLLATE "C" NOT NULL,
    "headSignature" TEXT COLLATE "C",
    "tallied" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "Run_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "RunSource" (
    "runId" TEXT COLLATE "C" NOT NULL,
    "workflow" TEXT COLLATE "C" NOT NULL,
    "input" TEXT COLLATE "C" NOT NULL,
    "checksum" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "RunSource_pkey" PRIMARY KEY ("runId")
);

-- CreateTable
CREATE TABLE "Event" (
    "runId" TEXT COLLATE "C" NOT NULL,
    "seq" INTEGER NOT NULL,
    "type" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "data" TEXT COLLATE "C" NOT NULL,
    "hash" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "Event_pkey" PRIMARY KEY ("runId","seq")
);

-- CreateTable
CREATE TABLE "Snapshot" (
    "runId" TEXT COLLATE "C" NOT NULL,
    "seq" INTEGER NOT NULL,
    "hash" TEXT COLLATE "C" NOT NULL,
    "compacted" BOOLEAN NOT NULL,
    "records" TEXT COLLATE "C" NOT NULL,
    "checksum" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "Snapshot_pkey" PRIMARY KEY ("runId","seq")
);

-- CreateTable
CREATE TABLE "Node" (
    "runId" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "position" INTEGER NOT NULL,
    "status" TEXT COLLATE "C" NOT NULL,
    "removed" BOOLEAN NOT NULL,
    "seq" INTEGER NOT NULL,
    "record" TEXT COLLATE "C" NOT NULL,
    "checksum" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "Node_pkey" PRIMARY KEY ("runId","id")
);

-- CreateTable
CREATE TABLE "GraphMutation" (
    "id" TEXT COLLATE "C" NOT NULL,
    "runId" TEXT COLLATE "C" NOT NULL,
    "number" INTEGER NOT NULL,
    "workflow" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "type" TEXT COLLATE "C" NOT NULL,
    "level" INTEGER NOT NULL,
    "strategy" TEXT COLLATE "C" NOT NULL,
    "system" TEXT COLLATE "C" NOT NULL,
    "helped" BOOLEAN,
    "repairCostUsd" DOUBLE PRECISION,
    "record" TEXT COLLATE "C" NOT NULL,
    "checksum" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "GraphMutation_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Escalation" (
    "id" TEXT COLLATE "C" NOT NULL,
    "runId" TEXT COLLATE "C" NOT NULL,
    "number" INTEGER NOT NULL,
    "workflow" TEXT COLLATE "C" NOT NULL,
    "nodeId" TEXT COLLATE "C" NOT NULL,
    "kind" TEXT COLLATE "C" NOT NULL,
    "status" TEXT COLLATE "C" NOT NULL,
    "audience" TEXT COLLATE "C" NOT NULL,
    "incidentId" TEXT COLLATE "C" NOT NULL,
    "openedAt" DOUBLE PRECISION NOT NULL,
    "deadlineAt" DOUBLE PRECISION,
    "parked" BOOLEAN NOT NULL,
    "reminders" INTEGER NOT NULL,
    "record" TEXT COLLATE "C" NOT NULL,
    "checksum" TEXT COLLATE "C" NOT NULL,
    "announced" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "Escalation_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "DeadLetter" (
    "id" TEXT COLLATE "C" NOT NULL,
    "runId" TEXT COLLATE "C",
    "workflow" TEXT COLLATE "C",
    "nodeId" TEXT COLLATE "C",
    "at" DOUBLE PRECISION NOT NULL,
    "category" TEXT COLLATE "C" NOT NULL,
    "mode" TEXT COLLATE "C" NOT NULL,
    "fingerprint" TEXT COLLATE "C" NOT NULL,
    "retryable" BOOLEAN NOT NULL,
    "recovered" BOOLEAN NOT NULL,
    "record" TEXT COLLATE "C" NOT NULL,
    "checksum" TEXT COLLATE "C" NOT NULL,
    "replayRunId" TEXT COLLATE "C",

    CONSTRAINT "DeadLetter_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Warning" (
    "id" TEXT COLLATE "C" NOT NULL,
    "runId" TEXT COLLATE "C" NOT NULL,
    "workflow" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "kind" TEXT COLLATE "C" NOT NULL,
    "record" TEXT COLLATE "C" NOT NULL,
    "checksum" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "Warning_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "RememberedFix" (
    "id" TEXT COLLATE "C" NOT NULL,
    "runId" TEXT COLLATE "C" NOT NULL,
    "workflow" TEXT COLLATE "C" NOT NULL,
    "nodeId" TEXT COLLATE "C" NOT NULL,
    "fingerprint" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "record" TEXT COLLATE "C" NOT NULL,
    "revokedAt" DOUBLE PRECISION,
    "revokedBy" TEXT COLLATE "C",

    CONSTRAINT "RememberedFix_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "RunRequest" (
    "id" TEXT COLLATE "C" NOT NULL,
    "runId" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "request" TEXT COLLATE "C" NOT NULL,
    "answer" TEXT COLLATE "C",

    CONSTRAINT "RunRequest_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Observation" (
    "runId" TEXT COLLATE "C" NOT NULL,
    "nodeId" TEXT COLLATE "C" NOT NULL,
    "generation" INTEGER NOT NULL,
    "subject" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "confidence" DOUBLE PRECISION,
    "scores" TEXT COLLATE "C",
    "inputHash" TEXT COLLATE "C" NOT NULL,
    "outputHash" TEXT COLLATE "C" NOT NULL,
    "wrong" BOOLEAN NOT NULL,

    CONSTRAINT "Observation_pkey" PRIMARY KEY ("runId","nodeId","generation")
);

-- CreateTable
CREATE TABLE "Tally" (
    "spanMs" INTEGER NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "workflow" TEXT COLLATE "C" NOT NULL,
    "topic" TEXT COLLATE "C" NOT NULL,
    "name" TEXT COLLATE "C" NOT NULL,
    "level" INTEGER NOT NULL,
    "count" INTEGER NOT NULL,
    "helped" INTEGER NOT NULL,
    "didNotHelp" INTEGER NOT NULL,
    "costUsd" DOUBLE PRECISION NOT NULL,
    "repairCostUsd" DOUBLE PRECISION NOT NULL,
    "tokens" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "Tally_pkey" PRIMARY KEY ("spanMs","at","workflow","topic","name","level")
);

-- CreateTable
CREATE TABLE "Task" (
    "id" TEXT COLLATE "C" NOT NULL,
    "queue" TEXT COLLATE "C" NOT NULL,
    "runId" TEXT COLLATE "C" NOT NULL,
    "fence" INTEGER NOT NULL,
    "context" TEXT COLLATE "C" NOT NULL,
    "status" TEXT COLLATE "C" NOT NULL,
    "queuedAt" DOUBLE PRECISION NOT NULL,
    "claim" TEXT COLLATE "C",
    "expiresAt" DOUBLE PRECISION,
    "endedAt" DOUBLE PRECISION,
    "result" TEXT COLLATE "C",

    CONSTRAINT "Task_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "WorkerQueue" (
    "name" TEXT COLLATE "C" NOT NULL,
    "lastPollAt" DOUBLE PRECISION NOT NULL,
    "lastPolledBy" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "WorkerQueue_pkey" PRIMARY KEY ("name")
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
