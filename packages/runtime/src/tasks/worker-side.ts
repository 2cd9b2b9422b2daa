import { type JsonObject, parseJson, ReweaveError } from '@reweave/engine';
import { digest, newSecret } from '../access/secret.ts';
import { queueKey, taskKey } from './doorbell.ts';
import { type Desk, ended } from './run-side.ts';
import type { TaskResult } from './tasks.ts';

export interface ClaimRequest {
  queue: string;
  max: number;
  /** How long to wait for a task if there is none. */
  waitMs: number;
  /** The worker's name. */
  by: string;
  /** Ends the wait, so that nothing is claimed for a worker that has gone. */
  signal: AbortSignal;
}

export interface ClaimedTask {
  token: string;
  context: JsonObject;
  expiresAt: number;
}

const WHY_ENDED: Record<TaskResult['type'], string> = {
  completed: 'This task has already been completed.',
  failed: 'This task has already been reported as failed.',
  expired: 'The claim on this task has expired. Send heartbeatTask before expiresAt to keep a task.',
  withdrawn: 'This task was withdrawn: its run was cancelled, or its step timed out.',
};

/** Claims from the head of the queue. It gives nothing only if the queue is empty. */
async function claimNow(desk: Desk, queue: string, max: number): Promise<ClaimedTask[]> {
  const { db } = desk;
  const tasks = await db.task.findMany({ where: { status: 'QUEUED', queue }, orderBy: { queuedAt: 'asc' }, take: max });
  if (tasks.length === 0) return [];
  const runIds = tasks.map(({ runId }) => runId);
  const runs = await db.run.findMany({ where: { id: { in: runIds } }, select: { id: true, fence: true } });
  const fences = new Map(runs.map(({ id, fence }) => [id, fence]));
  const claimed: ClaimedTask[] = [];
  for (const { id, runId, fence, context } of tasks) {
    const where = { id, fence, status: 'QUEUED' };
    if (fence !== (fences.get(runId) ?? 0)) {
      // An earlier owner asked for it. If the run still wants it, the present owner queues it again.
      await db.task.deleteMany({ where });
      desk.doorbell.ring(taskKey(id));
      continue;
    }
    const token = newSecret();
    const expiresAt = Date.now() + desk.claimMs;
    const { count } = await db.task.updateMany({ where, data: { status: 'CLAIMED', claim: digest(token), expiresAt } });
    if (count === 1) claimed.push({ token, context: parseJson(context), expiresAt });
  }
  return claimed.length > 0 ? claimed : claimNow(desk, queue, max);
}

export async function claim(desk: Desk, { queue, max, waitMs, by, signal }: ClaimRequest): Promise<ClaimedTask[]> {
  const poll = { lastPollAt: Date.now(), lastPolledBy: by };
  const watch = desk.doorbell.watch(queueKey(queue));
  try {
    await desk.db.workerQueue.upsert({ where: { name: queue }, create: { name: queue, ...poll }, update: poll });
    while (!signal.aborted) {
      const tasks = await claimNow(desk, queue, max);
      const leftMs = poll.lastPollAt + waitMs - Date.now();
      if (tasks.length > 0 || leftMs <= 0) return tasks;
      await watch.next(leftMs, signal);
    }
    return [];
  } finally {
    watch.close();
  }
}

function held(token: string): { claim: string; status: string; expiresAt: { gt: number } } {
  return { claim: digest(token), status: 'CLAIMED', expiresAt: { gt: Date.now() } };
}

export async function heartbeat({ db, claimMs }: Desk, token: string): Promise<boolean> {
  const { count } = await db.task.updateMany({ where: held(token), data: { expiresAt: Date.now() + claimMs } });
  return count === 1;
}

export async function finish({ db, doorbell }: Desk, token: string, result: TaskResult): Promise<void> {
  const { count } = await db.task.updateMany({ where: held(token), data: ended(result) });
  const task = await db.task.findUnique({ where: { claim: digest(token) }, select: { id: true, result: true } });
  if (!task) throw new ReweaveError('NOT_FOUND', 'No task has this token. Pass the token that claimTasks gave.');
  if (count === 1) return doorbell.ring(taskKey(task.id));
  const earlier: TaskResult = task.result ? parseJson(task.result) : { type: 'expired' };
  throw new ReweaveError('CONFLICT', WHY_ENDED[earlier.type]);
}
