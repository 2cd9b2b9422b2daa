-- DropIndex
DROP INDEX "GraphMutation_by_run";

-- DropIndex
DROP INDEX "GraphMutation_by_time";

-- DropIndex
DROP INDEX "DeadLetter_by_recovery";

-- DropIndex
DROP INDEX "DeadLetter_at_id_idx";

-- AlterTable
ALTER TABLE "Run" ADD COLUMN     "costKnown" BOOLEAN NOT NULL DEFAULT true,
ADD COLUMN     "degraded" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "title" TEXT COLLATE "C";

-- AlterTable
ALTER TABLE "RunSource" ADD COLUMN     "longKey" TEXT COLLATE "C";

-- AlterTable
ALTER TABLE "GraphMutation" ADD COLUMN     "model" TEXT COLLATE "C",
ADD COLUMN     "nodeId" TEXT COLLATE "C" NOT NULL DEFAULT '';

-- AlterTable
ALTER TABLE "Escalation" ADD COLUMN     "closedAt" DOUBLE PRECISION;

-- AlterTable
ALTER TABLE "DeadLetter" ADD COLUMN     "dismissReason" TEXT COLLATE "C",
ADD COLUMN     "dismissedAt" DOUBLE PRECISION,
ADD COLUMN     "dismissedBy" TEXT COLLATE "C";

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

-- CreateIndex
CREATE INDEX "AuditEntry_action_at_id_by_idx" ON "AuditEntry"("action", "at", "id", "by");

-- CreateIndex
CREATE INDEX "GraphMutation_by_run" ON "GraphMutation"("runId", "number");

-- CreateIndex
CREATE INDEX "GraphMutation_by_time" ON "GraphMutation"("at", "runId", "number", "workflow", "type", "level", "strategy", "system", "helped", "nodeId", "model", "repairCostUsd");

-- CreateIndex
CREATE INDEX "Escalation_closedAt_id_idx" ON "Escalation"("closedAt", "id");

-- CreateIndex
CREATE INDEX "DeadLetter_by_recovery" ON "DeadLetter"("recovered", "dismissedAt", "at", "fingerprint");

-- CreateIndex
CREATE INDEX "DeadLetter_dismissedAt_at_id_idx" ON "DeadLetter"("dismissedAt", "at", "id");
