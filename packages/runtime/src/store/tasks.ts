// The tasks of outside workers. A `claim` is the digest of the token that a worker holds.
import { stringifyJson } from '@reweave/engine';
import type { TaskResult } from '../tasks/tasks.ts';
import type { Database, Sql, Value } from './database.ts';
import type * as Row from './generated/sqlite/browser.ts';
import { queuedTasksOf } from './scopes.ts';
import type { Store } from './store.ts';
import { wakeRuns } from './wake-runs.ts';

type Tables = Pick<Store, 'db' | 'database'>;

export type TaskMatch = Partial<Pick<Row.Task, 'id' | 'claim' | 'status' | 'expiresAt'>>;

export interface TaskCount {
  queue: string;
  status: string;
  count: number;
  oldestQueuedAt?: number;
}

function ended(result: TaskResult): Pick<Row.Task, 'status' | 'endedAt' | 'result'> {
  return { status: 'ENDED', endedAt: Date.now(), result: stringifyJson(result) };
}

/** One that is there already only takes the fence. */
export async function queueTask(
  { db }: Tables,
  task: Pick<Row.Task, 'id' | 'queue' | 'runId' | 'fence' | 'context'>,
): Promise<void> {
  await db.task.upsert({
    where: { id: task.id },
    create: { ...task, status: 'QUEUED', queuedAt: Date.now() },
    update: { fence: task.fence },
    select: { id: true },
  });
}

export function taskOutcome({ db }: Tables, id: string): Promise<Pick<Row.Task, 'claim' | 'result'> | null> {
  return db.task.findUnique({ where: { id }, select: { claim: true, result: true } });
}

export function taskOfClaim({ db }: Tables, claim: string): Promise<Row.Task | null> {
  return db.task.findUnique({ where: { claim } });
}

export async function runOfClaim({ db }: Tables, claim: string): Promise<string | undefined> {
  return (await db.task.findUnique({ where: { claim }, select: { runId: true } }))?.runId;
}

/** Oldest first, and with `workflows` only those of their runs. */
export function queuedTasks(
  { db, database }: Tables,
  queue: string,
  most: number,
  workflows?: readonly string[],
): Promise<Row.Task[]> {
  if (workflows) return queuedTasksOf(database, workflows, queue, most);
  return db.task.findMany({ where: { status: 'QUEUED', queue }, orderBy: { queuedAt: 'asc' }, take: most });
}

export function unendedTasks({ db }: Tables, runId: string, queue: string): Promise<Row.Task[]> {
  return db.task.findMany({ where: { runId, queue, status: { not: 'ENDED' } } });
}

export function claimedTasks(sql: Sql): Promise<{ id: string; expiresAt: number }[]> {
  return sql.query(`SELECT "id", "expiresAt" FROM "Task" WHERE "status" = 'CLAIMED'`);
}

/** False if it is no longer queued under this fence. */
export async function claimTask(
  { db }: Tables,
  { id, fence }: Pick<Row.Task, 'id' | 'fence'>,
  claim: string,
  expiresAt: number,
): Promise<boolean> {
  const where = { id, fence, status: 'QUEUED' };
  return (await db.task.updateMany({ where, data: { status: 'CLAIMED', claim, expiresAt } })).count > 0;
}

/** False if the claim has ended. */
export async function renewClaim({ db }: Tables, claim: string, expiresAt: number): Promise<boolean> {
  return (await db.task.updateMany({ where: { claim, status: 'CLAIMED' }, data: { expiresAt } })).count === 1;
}

/** Removes it if it is still queued, and with a `fence` only if it is queued under that. */
export async function unqueueTask({ db }: Tables, id: string, fence?: number): Promise<void> {
  await db.task.deleteMany({ where: { id, fence, status: 'QUEUED' } });
}

/** Wakes no run. */
export async function setTaskResult({ db }: Tables, where: TaskMatch, result: TaskResult): Promise<void> {
  await db.task.updateMany({ where, data: ended(result) });
}

/** Ends the task that has these values, if there is one, and wakes its run in the same transaction. */
export function endTaskAndWake(
  database: Database,
  where: TaskMatch,
  result: TaskResult,
): Promise<{ id: string; isRunDue: boolean } | undefined> {
  const now = Date.now();
  const conditions = Object.keys(where).map((column, place) => `"${column}" = $${place + 3}`);
  const end = `UPDATE "Task" SET "status" = 'ENDED', "endedAt" = $1, "result" = $2
    WHERE ${conditions.join(' AND ')} RETURNING "id", "runId"`;
  return database.writing(async (sql) => {
    const values: Value[] = [now, stringifyJson(result), ...Object.values(where)];
    const [task] = await sql.query<Pick<Row.Task, 'id' | 'runId'>>(end, ...values);
    return task && { id: task.id, isRunDue: await wakeRuns(sql, [task.runId], now) };
  });
}

/** The queued and the claimed tasks of each queue. */
export async function countTasks({ db }: Tables): Promise<TaskCount[]> {
  const groups = await db.task.groupBy({
    by: ['status', 'queue'],
    where: { status: { in: ['QUEUED', 'CLAIMED'] } },
    _count: true,
    _min: { queuedAt: true },
  });
  return groups.map(({ queue, status, _count, _min }) => ({
    queue,
    status,
    count: _count,
    oldestQueuedAt: _min.queuedAt ?? undefined,
  }));
}

export async function notePoll({ db }: Tables, queue: string, by: string): Promise<void> {
  const poll = { lastPollAt: Date.now(), lastPolledBy: by };
  await db.workerQueue.upsert({ where: { name: queue }, create: { name: queue, ...poll }, update: poll });
}

export function lastPolls({ db }: Tables): Promise<Row.WorkerQueue[]> {
  return db.workerQueue.findMany();
}

/** Forgets the tasks of finished runs, and the polls, that nothing has touched since this time. */
export async function pruneTasks({ db, database }: Tables, before: number): Promise<void> {
  await database.query(
    `DELETE FROM "Task" WHERE coalesce("endedAt", "expiresAt", "queuedAt") < $1
      AND NOT EXISTS (SELECT 1 FROM "Run" WHERE "Run"."id" = "runId" AND "finishedAt" IS NULL)`,
    before,
  );
  await db.workerQueue.deleteMany({ where: { lastPollAt: { lt: before } } });
}
