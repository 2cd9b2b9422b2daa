-- AlterTable
ALTER TABLE "Run" ADD COLUMN     "costKnown" BOOLEAN NOT NULL DEFAULT true,
ADD COLUMN     "degraded" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "title" TEXT COLLATE "C";

-- AlterTable
ALTER TABLE "GraphMutation" ADD COLUMN     "model" TEXT COLLATE "C",
ADD COLUMN     "nodeId" TEXT COLLATE "C" NOT NULL DEFAULT '';

-- CreateTable
CREATE TABLE "RunSearch" (
    "runId" TEXT COLLATE "C" NOT NULL,
    "text" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "RunSearch_pkey" PRIMARY KEY ("runId")
);
