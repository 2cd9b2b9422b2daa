import type { Store } from '../store/index.ts';

/** The longest that one claim may wait for a task. */
export const MAX_POLL_MS = 60_000;

export interface WorkerQueueReport {
  name: string;
  queued: number;
  claimed: number;
  oldestQueuedAt?: number;
  lastPollAt?: number;
  lastPolledBy?: string;
  /** It has tasks, and no worker is polling it or busy on it. */
  unattended: boolean;
}

/** Every queue that has tasks or has been polled, by name. */
export async function listWorkerQueues({ db }: Store): Promise<WorkerQueueReport[]> {
  const now = Date.now();
  const polls = new Map((await db.workerQueue.findMany()).map((poll) => [poll.name, poll]));
  const groups = await db.task.groupBy({
    by: ['status', 'queue'],
    where: { status: { in: ['QUEUED', 'CLAIMED'] } },
    _count: true,
    _min: { queuedAt: true },
  });
  const names = new Set([...polls.keys(), ...groups.map(({ queue }) => queue)]);
  return [...names].sort().map((name) => {
    const [queued, claimed] = ['QUEUED', 'CLAIMED'].map((status) =>
      groups.find((group) => group.queue === name && group.status === status),
    );
    const { lastPollAt, lastPolledBy } = polls.get(name) ?? {};
    return {
      name,
      queued: queued?._count ?? 0,
      claimed: claimed?._count ?? 0,
      oldestQueuedAt: queued?._min.queuedAt ?? undefined,
      lastPollAt,
      lastPolledBy,
      unattended: queued !== undefined && !claimed && (lastPollAt ?? 0) < now - MAX_POLL_MS,
    };
  });
}

/** Forgets the tasks of finished runs, and the polls, that nothing has touched since this time. */
export async function pruneTasks({ db, database }: Store, before: number): Promise<void> {
  await database.query(
    `DELETE FROM "Task" WHERE coalesce("endedAt", "expiresAt", "queuedAt") < $1
      AND NOT EXISTS (SELECT 1 FROM "Run" WHERE "Run"."id" = "runId" AND "finishedAt" IS NULL)`,
    before,
  );
  await db.workerQueue.deleteMany({ where: { lastPollAt: { lt: before } } });
}
