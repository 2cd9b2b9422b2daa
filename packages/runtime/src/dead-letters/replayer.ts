// Drives the stored jobs. Any number of processes may: each turn and each change of an item is a compare-and-set.
import type { RunStatus } from '@reweave/engine';
import { type Loop, startLoop } from '../loop.ts';
import type { Row, Store } from '../store/index.ts';
import { failedBy, judgeItem, type Progress, startItem } from './items.ts';
import { haltJob } from './jobs.ts';
import {
  COMPLETE,
  JUDGED_A_PASS,
  MOVED_ON,
  OPEN_ITEMS,
  REPEATED_FAILURE,
  REPEATS_TO_STOP,
  TAKE_ITEM,
  TAKE_TURN,
} from './replay-queries.ts';
import type { ReplayServices } from './services.ts';

const IDLE_MS = 2000;
const BUSY_MS = 100;
/** Turns that fell due this recently are made up for, as timers fire late. */
const CATCH_UP_MS = 20;

type Item = Pick<Row.ReplayItem, 'replayId' | 'letterId' | 'status' | 'updatedAt' | 'plan'>;

async function advance(
  { db, changes }: Store,
  { replayId, letterId, status, updatedAt }: Item,
  progress: Progress,
): Promise<void> {
  const { runId, fingerprint = null } = progress;
  // PostgreSQL takes no NUL in text.
  const message = progress.message?.replaceAll('\0', '') ?? null;
  // One that cannot start yet goes to the back, so as not to hold up the others.
  const last =
    progress.status === 'PENDING' &&
    (await db.replayItem.aggregate({ where: { replayId, status: 'PENDING' }, _max: { position: true } }));
  const position = last ? (last._max.position ?? 0) + 1 : undefined;
  const data = { status: progress.status, runId, message, fingerprint, position, updatedAt: Date.now() };
  await db.replayItem.updateMany({ where: { replayId, letterId, status, updatedAt }, data });
  changes.publish({ topic: 'replay', id: replayId });
  if (!runId) return;
  const linked = await db.deadLetter.updateMany({
    where: { id: letterId, NOT: { runId } },
    data: { replayRunId: runId },
  });
  if (linked.count > 0) changes.publish({ topic: 'deadLetter', id: letterId });
}

async function judgeItems(store: Store): Promise<number> {
  type Moved = Item & { runId: string; runStatus: RunStatus | null; category: string | null };
  const moved = await store.database.query<Moved>(MOVED_ON);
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
  const { db } = services.store;
  const [now, { leaseMs }] = [Date.now(), services.settings];
  // A time in the future was written before the clock was set back.
  const where = {
    status: 'STARTING',
    OR: [{ updatedAt: { lt: now - leaseMs } }, { updatedAt: { gt: now + leaseMs } }],
  };
  for (const item of await db.replayItem.findMany({ where })) {
    await start(services, await db.replay.findUniqueOrThrow({ where: { id: item.replayId } }), item);
  }
}

async function start(services: ReplayServices, job: Row.Replay, item: Item): Promise<void> {
  const { store } = services;
  await advance(store, item, await startItem(services, job, item).catch(failedBy));
  // The job may have been halted while an item that was put back was out of the queue.
  if (await store.db.replay.count({ where: { id: job.id, status: 'RUNNING' } })) return;
  await store.db.replayItem.updateMany({ where: { replayId: job.id, status: 'PENDING' }, data: { status: 'SKIPPED' } });
}

async function takeTurn(services: ReplayServices, job: Row.Replay): Promise<number> {
  const { database } = services.store;
  const now = Date.now();
  const intervalMs = 1000 / job.perSecond;
  // Further ahead than one turn, and a little for another machine's clock, means that the clock was set back.
  const dueAt = job.nextAt > now + intervalMs + IDLE_MS ? now : job.nextAt;
  if (dueAt > now) return Math.min(dueAt - now, BUSY_MS);
  const [repeated] = await database.query<{ message: string }>(REPEATED_FAILURE, job.id);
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
  const [item] = await database.writing(async (sql) =>
    (await sql.query(TAKE_TURN, job.id, job.nextAt, nextAt)).length > 0 ? sql.query<Item>(TAKE_ITEM, job.id, now) : [],
  );
  if (item) await start(services, job, item);
  return 0;
}

/** Gives the time until the job next needs a look. */
async function drive(services: ReplayServices, job: Row.Replay): Promise<number> {
  const { database, changes } = services.store;
  const [open] = await database.query<Record<'pending' | 'running' | 'waiting', unknown>>(OPEN_ITEMS, job.id);
  if (open?.pending) return takeTurn(services, job);
  if (open?.running) return BUSY_MS;
  if (open?.waiting) return IDLE_MS;
  await database.query(COMPLETE, job.id, Date.now());
  changes.publish({ topic: 'replay', id: job.id });
  return IDLE_MS;
}

export function startReplayer(services: ReplayServices): Loop {
  return startLoop('Replaying dead letters', services.log, async (signal) => {
    await resumeItems(services);
    let delayMs = await judgeItems(services.store);
    for (const job of await services.store.db.replay.findMany({ where: { status: 'RUNNING' } })) {
      if (!signal.aborted) delayMs = Math.min(delayMs, await drive(services, job));
    }
    return delayMs;
  });
}
