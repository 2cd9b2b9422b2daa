import { randomUUID } from 'node:crypto';
import type { Database, Sql } from './database.ts';
import type * as Row from './generated/sqlite/browser.ts';
import type { Store } from './store.ts';

type NewJob = Pick<Row.Replay, 'liveKey' | 'startedBy' | 'perSecond' | 'input' | 'plan' | 'workflows'>;

const ADD = `INSERT INTO "Replay" ("id", "liveKey", "status", "startedBy", "startedAt", "nextAt", "perSecond", "input", "plan", "workflows")
  VALUES ($1, $2, 'RUNNING', $3, $4, $4, $5, $6, $7, $8) ON CONFLICT ("liveKey") DO UPDATE SET "liveKey" = $2 RETURNING "id"`;
// A job that left nothing to do keeps its key, so that the same request gives it again.
const COMPLETE = `UPDATE "Replay" SET "status" = 'COMPLETED', "finishedAt" = $2, "liveKey" = CASE WHEN EXISTS
    (SELECT 1 FROM "ReplayItem" WHERE "replayId" = $1 AND "status" IN ('FAILED', 'SKIPPED')) THEN NULL ELSE "liveKey" END
  WHERE "id" = $1 AND "status" = 'RUNNING' RETURNING "id"`;

/** Gives its id, or that of the job which has its `liveKey`. */
export function addJob(
  database: Database,
  { liveKey, startedBy, perSecond, input, plan, workflows }: NewJob,
  items: Pick<Row.ReplayItem, 'letterId' | 'plan'>[],
): Promise<string> {
  const [id, now] = [randomUUID(), Date.now()];
  return database.writing(async (sql) => {
    const [job] = await sql.query<{ id: string }>(ADD, id, liveKey, startedBy, now, perSecond, input, plan, workflows);
    if (job && job.id !== id) return job.id;
    const pending = { replayId: id, status: 'PENDING', updatedAt: now };
    await sql.insert(
      'ReplayItem',
      items.map((item, position) => ({ ...pending, ...item, position })),
    );
    return id;
  });
}

export function readJob({ db }: Store, id: string): Promise<Row.Replay | null> {
  return db.replay.findUnique({ where: { id } });
}

export function runningJobs({ db }: Store): Promise<Row.Replay[]> {
  return db.replay.findMany({ where: { status: 'RUNNING' } });
}

export async function isJobRunning({ db }: Store, id: string): Promise<boolean> {
  return (await db.replay.count({ where: { id, status: 'RUNNING' } })) > 0;
}

export async function latestJobWithPlan({ db }: Store, plan: string): Promise<string | undefined> {
  return (await db.replay.findFirst({ where: { plan }, orderBy: { startedAt: 'desc' }, select: { id: true } }))?.id;
}

export async function completeJob(sql: Sql, id: string): Promise<void> {
  await sql.query(COMPLETE, id, Date.now());
}

/** Starts no more of a job that is running. What it has started goes on, and still recovers its letters. */
export async function haltJob(
  store: Store,
  id: string,
  status: 'CANCELLED' | 'STOPPED',
  reason: string,
): Promise<void> {
  await store.database.writing(async (sql) => {
    const halted = await sql.query(
      `UPDATE "Replay" SET "status" = $2, "stopReason" = $3, "finishedAt" = $4, "liveKey" = NULL
        WHERE "id" = $1 AND "status" = 'RUNNING' RETURNING "id"`,
      ...[id, status, reason, Date.now()],
    );
    if (halted.length === 0) return;
    const skip = `UPDATE "ReplayItem" SET "status" = 'SKIPPED', "message" = $2 WHERE "replayId" = $1 AND "status" = 'PENDING'`;
    await sql.query(skip, id, 'The job ended before its turn.');
  });
  store.changes.publish({ topic: 'replay', id });
}
