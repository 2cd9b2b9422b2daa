import { parseJson } from '@reweave/engine';
import { HANDOVER } from '../actions/performer.ts';
import type { Settings } from '../settings/settings.ts';
import { CorruptDatabase, type Store } from '../store/index.ts';
import { fencesOf } from '../store/runs.ts';
import { queueTask, setTaskResult, taskOutcome, unqueueTask } from '../store/tasks.ts';
import { ValuePacker } from '../store/values.ts';
import { queueKey, TaskNotifier, taskKey } from './notifier.ts';
import type { TaskOrder, TaskResult } from './tasks.ts';

const STORE_RETRY_MS = 1000;
const LEASES_PER_CLAIM = 3;

export interface TaskServices extends Pick<Store, 'db' | 'database' | 'changes'> {
  notifier: TaskNotifier;
  /** How long a claim lasts without a heartbeat. */
  claimMs: number;
}

export function taskServicesOf({ db, database, changes }: Store, { leaseMs }: Settings): TaskServices {
  return { db, database, changes, notifier: new TaskNotifier(changes), claimMs: leaseMs * LEASES_PER_CLAIM };
}

/** False if the run has passed to another owner, who may have withdrawn this very task. */
async function enqueue(services: TaskServices, { id, queue, runId, fence, context }: TaskOrder): Promise<boolean> {
  if (((await fencesOf(services.database, [runId])).get(runId) ?? 0) > fence) return false;
  // The tasks of an `each` all hold the run's input and the list.
  const packer = new ValuePacker(runId);
  const packed = packer.pack(context);
  await packer.store(services.database);
  await queueTask(services, { id, queue, runId, fence, context: packed });
  services.notifier.notify(queueKey(queue));
  return true;
}

/** The task's result, or how long to wait before looking again. */
async function look(services: TaskServices, order: TaskOrder): Promise<TaskResult | number> {
  const { id } = order;
  const task = await taskOutcome(services, id);
  if (!task) return (await enqueue(services, order)) ? 0 : services.claimMs;
  if (task.result) return parseJson(task.result);
  order.onQueued?.();
  // Whatever ends a task sends a notice, so this is only in case that is lost.
  return services.claimMs;
}

async function withdraw(services: TaskServices, id: string, handover: boolean): Promise<TaskResult> {
  if (!handover) {
    await unqueueTask(services, id);
    await setTaskResult(services, { id, status: 'CLAIMED' }, { type: 'withdrawn', claimed: true });
  }
  const task = await taskOutcome(services, id);
  return task?.result ? parseJson(task.result) : { type: 'withdrawn', claimed: Boolean(task?.claim) };
}

export async function dispatch(services: TaskServices, order: TaskOrder, signal: AbortSignal): Promise<TaskResult> {
  const watch = services.notifier.watch(taskKey(order.id));
  let queued = false;
  const step = async (): Promise<TaskResult | number> => {
    if (!queued) await enqueue(services, order);
    queued = true;
    return look(services, order);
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
    return await withdraw(services, order.id, signal.reason === HANDOVER).catch(() => unknown);
  } finally {
    watch.close();
  }
}
