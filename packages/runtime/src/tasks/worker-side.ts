import { type JsonObject, parseJson, ReweaveError, stringifyJson } from '@reweave/engine';
import { digest, newSecret } from '../access/secret.ts';
import type { Row } from '../store/index.ts';
import { fencesOf } from '../store/runs.ts';
import {
  claimTask,
  notePoll,
  queuedTasks,
  renewClaim,
  setTaskResult,
  taskOfClaim,
  unendedTasks,
  unqueueTask,
} from '../store/tasks.ts';
import { ValueReader } from '../store/values.ts';
import { endTask } from './end-task.ts';
import { queueKey, taskKey } from './notifier.ts';
import type { TaskServices } from './run-side.ts';
import type { TaskResult } from './tasks.ts';

export interface ClaimRequest {
  queue: string;
  max: number;
  /** The most that their contexts may hold together, in characters of JSON. The first is given whatever its size. */
  room?: number;
  /** How long to wait for a task if there is none. */
  waitMs: number;
  /** The worker's name. */
  by: string;
  /** Takes only the tasks of these workflows' runs. */
  workflows?: readonly string[];
  /** Ends the wait, so that nothing is claimed for a worker that has gone. */
  signal: AbortSignal;
}

export interface ClaimedTask {
  token: string;
  context: JsonObject;
  /** That of its context, in characters of JSON. */
  size: number;
  expiresAt: number;
}

/** How long a late answer waits for its step's next try, which may be sitting out a back-off. */
const NEXT_TRY_MS = 5000;

const DAMAGED = "A stored value of the task's context is missing or has been edited, so no worker was given it.";

const WHY_ENDED: Record<TaskResult['type'], string> = {
  completed: 'This task has already been completed.',
  failed: 'This task has already been reported as failed.',
  expired:
    'The claim on this task has expired, and its step has gone to another worker, an undo or a person. Send heartbeatTask before expiresAt to keep a task.',
  withdrawn: 'This task was withdrawn: its run was cancelled, or its step timed out.',
};

/** Claims from the head of the queue. It gives nothing only if the queue is empty. */
async function claimNow(services: TaskServices, request: ClaimRequest): Promise<ClaimedTask[]> {
  const tasks = await queuedTasks(services, request.queue, request.max, request.workflows);
  if (tasks.length === 0) return [];
  const runIds = tasks.map(({ runId }) => runId);
  const fences = await fencesOf(services.database, runIds);
  const claimed: ClaimedTask[] = [];
  let { room = Infinity } = request;
  for (const { id, runId, fence, context: stored } of tasks) {
    if (fence !== (fences.get(runId) ?? 0)) {
      // An earlier owner asked for it. If the run still wants it, the present owner queues it again.
      await unqueueTask(services, id, fence);
      services.notifier.notify(taskKey(id));
      continue;
    }
    const context = parseJson<JsonObject>(stored);
    const damaged = await new ValueReader(services.database, runId).fill([context]);
    const size = stringifyJson(context).length;
    if (size > room && claimed.length > 0) break;
    const token = newSecret();
    const expiresAt = Date.now() + services.claimMs;
    if (!(await claimTask(services, { id, fence }, digest(token), expiresAt))) continue;
    room -= size;
    if (damaged.length === 0) claimed.push({ token, context, size, expiresAt });
    else await endTask(services, { id }, { type: 'failed', failure: { message: DAMAGED } });
  }
  return claimed.length > 0 ? claimed : claimNow(services, request);
}

export async function claim(services: TaskServices, request: ClaimRequest): Promise<ClaimedTask[]> {
  const { queue, waitMs, by, signal } = request;
  const until = performance.now() + waitMs;
  const watch = services.notifier.watch(queueKey(queue));
  try {
    await notePoll(services, queue, by);
    while (!signal.aborted) {
      const tasks = await claimNow(services, request);
      const leftMs = until - performance.now();
      if (tasks.length > 0 || leftMs <= 0) return tasks;
      await watch.next(leftMs, signal);
    }
    return [];
  } finally {
    watch.close();
  }
}

export function heartbeat(services: TaskServices, token: string): Promise<boolean> {
  return renewClaim(services, digest(token), Date.now() + services.claimMs);
}

/** Tries of one piece of work share its key, and those of a check its output too. */
function workOf({ context }: Pick<Row.Task, 'context'>): string {
  const { idempotencyKey, output, $values } = parseJson<JsonObject>(context);
  return stringifyJson([idempotencyKey, output, output === null && $values]);
}

/** Gives an expired task's answer to the next try of the same work, unless a worker has claimed that. */
async function answerNextTry(services: TaskServices, late: Row.Task, result: TaskResult): Promise<boolean> {
  const { notifier, claimMs } = services;
  const { runId, queue } = late;
  const patience = AbortSignal.timeout(Math.min(NEXT_TRY_MS, claimMs));
  const watch = notifier.watch(queueKey(queue));
  try {
    for (; !patience.aborted; await watch.next(NEXT_TRY_MS, patience)) {
      const waiting = await unendedTasks(services, runId, queue);
      const next = waiting.find((task) => workOf(task) === workOf(late));
      if (!next) continue;
      if (!(await endTask(services, { id: next.id, status: 'QUEUED' }, result))) return false;
      await setTaskResult(services, { id: late.id }, result);
      return true;
    }
    return false;
  } finally {
    watch.close();
  }
}

export async function finish(services: TaskServices, token: string, result: TaskResult): Promise<void> {
  if (await endTask(services, { claim: digest(token), status: 'CLAIMED' }, result)) return;
  const task = await taskOfClaim(services, digest(token));
  if (!task) throw new ReweaveError('NOT_FOUND', 'No task has this token. Pass the token that claimTasks gave.');
  const { type } = parseJson<TaskResult>(task.result as string);
  if (type === 'expired' && (await answerNextTry(services, task, result))) return;
  throw new ReweaveError('CONFLICT', WHY_ENDED[type]);
}
