// Drives the stored jobs. Any number of processes may: each turn and each change of an item is a compare-and-set.
import { type Loop, startLoop } from '../loop.ts';
import type { Row, Store } from '../store/index.ts';
import { linkReplay } from '../store/letters-to-replay.ts';
import {
  type JobItem,
  movedItems,
  openItemKinds,
  repeatedFailure,
  skipPendingItems,
  stalledItems,
  takeNextItem,
  updateItem,
} from '../store/replay-items.ts';
import { completeJob, haltJob, isJobRunning, readJob, runningJobs } from '../store/replay-jobs.ts';
import { failedBy, judgeItem, type Progress, startItem } from './items.ts';
import type { ReplayServices } from './services.ts';

/** The same failure in this many tries, with no success between, stops a job. */
const REPEATS_TO_STOP = 5;
const JUDGED_A_PASS = 100;
const IDLE_MS = 2000;
const BUSY_MS = 100;
/** Turns that fell due this recently are made up for, as timers fire late. */
const CATCH_UP_MS = 20;

async function advance(store: Store, item: JobItem, progress: Progress): Promise<void> {
  await updateItem(store, item, progress);
  store.changes.publish({ topic: 'replay', id: item.replayId });
  if (progress.runId) await linkReplay(store, item.letterId, progress.runId);
}

async function judgeItems(store: Store): Promise<number> {
  const moved = await movedItems(store.database, JUDGED_A_PASS);
  for (const item of moved) {
    // Only a recovered letter is ever removed.
    const gone: Progress | false = item.category === null && { status: 'SUCCEEDED' };
    await advance(
      store,
      item,
      gone || (await judgeItem(store, item.runId, item.runStatus, item.category === 'COMPENSATION').catch(failedBy)),
    );
  }
  return moved.length === JUDGED_A_PASS ? 0 : IDLE_MS;
}

/** Takes up items whose process died as it started them. */
async function resumeItems(services: ReplayServices): Promise<void> {
  const { store, settings } = services;
  for (const item of await stalledItems(store, settings.leaseMs)) {
    const job = await readJob(store, item.replayId);
    if (job) await start(services, job, item);
  }
}

async function start(services: ReplayServices, job: Row.Replay, item: JobItem): Promise<void> {
  const { store } = services;
  await advance(store, item, await startItem(services, job, item).catch(failedBy));
  // The job may have been halted while an item that was put back was out of the queue.
  if (!(await isJobRunning(store, job.id))) await skipPendingItems(store, job.id);
}

async function takeTurn(services: ReplayServices, job: Row.Replay): Promise<number> {
  const { database } = services.store;
  const now = Date.now();
  const intervalMs = 1000 / job.perSecond;
  // Further ahead than one turn, and a little for another machine's clock, means that the clock was set back.
  const dueAt = job.nextAt > now + intervalMs + IDLE_MS ? now : job.nextAt;
  if (dueAt > now) return Math.min(dueAt - now, BUSY_MS);
  const repeated = await repeatedFailure(database, job.id, REPEATS_TO_STOP);
  if (repeated) {
    await haltJob(
      services.store,
      job.id,
      'STOPPED',
      `The same failure came back ${REPEATS_TO_STOP} times: ${repeated.message}`,
    );
    return 0;
  }
  const nextAt = Math.max(dueAt, now - CATCH_UP_MS) + intervalMs;
  const item = await takeNextItem(database, job, nextAt, now);
  if (item) await start(services, job, item);
  return 0;
}

/** Gives the time until the job next needs a look. */
async function drive(services: ReplayServices, job: Row.Replay): Promise<number> {
  const { database, changes } = services.store;
  const open = await openItemKinds(database, job.id);
  if (open.pending) return takeTurn(services, job);
  if (open.running) return BUSY_MS;
  if (open.waiting) return IDLE_MS;
  await completeJob(database, job.id);
  changes.publish({ topic: 'replay', id: job.id });
  return IDLE_MS;
}

export function startReplayer(services: ReplayServices): Loop {
  return startLoop('Replaying dead letters', services.log, async (signal) => {
    await resumeItems(services);
    let delayMs = await judgeItems(services.store);
    for (const job of await runningJobs(services.store)) {
      if (!signal.aborted) delayMs = Math.min(delayMs, await drive(services, job));
    }
    return delayMs;
  });
}
