import { parseJson, stringifyJson } from '@reweave/engine';
import { HANDOVER } from '../actions/performer.ts';
import type { Settings } from '../settings/settings.ts';
import { CorruptDatabase, type Store } from '../store/index.ts';
import { storeValues, ValuePacker } from '../store/values.ts';
import { Doorbell, queueKey, taskKey } from './doorbell.ts';
import type { TaskOrder, TaskResult } from './tasks.ts';

const STORE_RETRY_MS = 1000;
const LEASES_PER_CLAIM = 3;

export interface Desk extends Pick<Store, 'db' | 'database' | 'changes'> {
  doorbell: Doorbell;
  /** How long a claim lasts without a heartbeat. */
  claimMs: number;
}

export function deskAt({ db, database, changes }: Store, { leaseMs }: Settings): Desk {
  return { db, database, changes, doorbell: new Doorbell(changes), claimMs: leaseMs * LEASES_PER_CLAIM };
}

export function ended(result: TaskResult): { status: string; endedAt: number; result: string } {
  return { status: 'ENDED', endedAt: Date.now(), result: stringifyJson(result) };
}

/** False if the run has passed to another owner, who may have withdrawn this very task. */
async function enqueue(
  { db, database, doorbell }: Desk,
  { id, queue, runId, fence, context }: TaskOrder,
): Promise<boolean> {
  if (await db.run.count({ where: { id: runId, fence: { gt: fence } } })) return false;
  // The tasks of an `each` all hold the run's input and the list.
  const packer = new ValuePacker(runId);
  const packed = packer.pack(context);
  await storeValues(database, packer.take());
  await db.task.upsert({
    where: { id },
    create: { id, queue, runId, fence, context: packed, status: 'QUEUED', queuedAt: Date.now() },
    update: { fence },
    select: { id: true },
  });
  doorbell.ring(queueKey(queue));
  return true;
}

/** The task's result, or how long to wait before looking again. */
async function look(desk: Desk, order: TaskOrder): Promise<TaskResult | number> {
  const { id } = order;
  const task = await desk.db.task.findUnique({ where: { id }, select: { result: true } });
  if (!task) return (await enqueue(desk, order)) ? 0 : desk.claimMs;
  if (task.result) return parseJson(task.result);
  order.onQueued?.();
  // Whatever ends a task rings, so this is only in case a ring is lost.
  return desk.claimMs;
}

async function withdraw({ db }: Desk, id: string, handover: boolean): Promise<TaskResult> {
  if (!handover) {
    await db.task.deleteMany({ where: { id, status: 'QUEUED' } });
    await db.task.updateMany({ where: { id, status: 'CLAIMED' }, data: ended({ type: 'withdrawn', claimed: true }) });
  }
  const task = await db.task.findUnique({ where: { id }, select: { claim: true, result: true } });
  return task?.result ? parseJson(task.result) : { type: 'withdrawn', claimed: Boolean(task?.claim) };
}

export async function dispatch(desk: Desk, order: TaskOrder, signal: AbortSignal): Promise<TaskResult> {
  const watch = desk.doorbell.watch(taskKey(order.id));
  let queued = false;
  const step = async (): Promise<TaskResult | number> => {
    if (!queued) await enqueue(desk, order);
    queued = true;
    return look(desk, order);
  };
  try {
    while (!signal.aborted) {
      const seen = await step().catch((error) => {
        if (error instanceof CorruptDatabase) throw error;
        return STORE_RETRY_MS;
      });
      if (typeof seen !== 'number') return seen;
      await watch.next(seen, signal);
    }
    // If the store cannot say, a worker may have it.
    const unknown: TaskResult = { type: 'withdrawn', claimed: true };
    return await withdraw(desk, order.id, signal.reason === HANDOVER).catch(() => unknown);
  } finally {
    watch.close();
  }
}
