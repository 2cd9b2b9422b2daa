import { stringifyJson } from '@reweave/engine';
import type { Value } from '../store/database.ts';
import type { Row } from '../store/index.ts';
import { RUNS_WOKEN, wakeRuns } from '../store/wake-runs.ts';
import { taskKey } from './notifier.ts';
import type { TaskServices } from './run-side.ts';
import type { TaskResult } from './tasks.ts';

/** Ends the task that has these values, if there is one, and wakes its run in the same transaction. */
export async function endTask(
  { database, changes, notifier }: TaskServices,
  where: Partial<Pick<Row.Task, 'id' | 'claim' | 'status' | 'expiresAt'>>,
  result: TaskResult,
): Promise<boolean> {
  const now = Date.now();
  const conditions = Object.keys(where).map((column, place) => `"${column}" = $${place + 3}`);
  const end = `UPDATE "Task" SET "status" = 'ENDED', "endedAt" = $1, "result" = $2
    WHERE ${conditions.join(' AND ')} RETURNING "id", "runId"`;
  const task = await database.writing(async (sql) => {
    const values: Value[] = [now, stringifyJson(result), ...Object.values(where)];
    const [ended] = await sql.query<Pick<Row.Task, 'id' | 'runId'>>(end, ...values);
    return ended && { id: ended.id, isRunDue: await wakeRuns(sql, [ended.runId], now) };
  });
  if (!task) return false;
  notifier.notify(taskKey(task.id));
  if (task.isRunDue) changes.publish(RUNS_WOKEN);
  return true;
}
