import { endTaskAndWake, type TaskMatch } from '../store/tasks.ts';
import { RUNS_WOKEN } from '../store/wake-runs.ts';
import { taskKey } from './notifier.ts';
import type { TaskServices } from './run-side.ts';
import type { TaskResult } from './tasks.ts';

/** Ends the task that has these values, if there is one, and wakes its run in the same transaction. */
export async function endTask(
  { database, changes, notifier }: TaskServices,
  where: TaskMatch,
  result: TaskResult,
): Promise<boolean> {
  const task = await endTaskAndWake(database, where, result);
  if (!task) return false;
  notifier.notify(taskKey(task.id));
  if (task.isRunDue) changes.publish(RUNS_WOKEN);
  return true;
}
