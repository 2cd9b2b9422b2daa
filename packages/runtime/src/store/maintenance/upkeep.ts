import type { Logger } from 'pino';
import { removeLeftCopies } from '../../actions/file-copies.ts';
import { startLoop } from '../../loop.ts';
import type { Settings } from '../../settings/index.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../timers.ts';
import { isUnavailable, type Store } from '../index.ts';
import { pruneEvents } from '../sent-events.ts';
import { compactRun, takeSnapshot } from './compaction.ts';
import { sweepFiles } from './files.ts';
import { finishedBefore, pruneRuns } from './retention.ts';

const EVENTS_BETWEEN_SNAPSHOTS = 5000;
/** Below this, the snapshot that compaction needs takes about as much room as it frees. */
const EVENTS_WORTH_COMPACTING = 200;

/** A snapshot costs time in proportion to the graph, so a larger graph gets fewer. */
const DUE_FOR_SNAPSHOT = `SELECT "id" FROM "Run" WHERE "status" IN ('EXECUTING', 'VERIFYING', 'PAUSED', 'WAITING', 'COMPENSATING')
  AND "headSeq" >= $1 AND "headSeq" - "nodeCount" - $1 >= (SELECT coalesce(max("seq"), 0) FROM "Snapshot" WHERE "runId" = "Run"."id")`;
const UNCOMPACTED = `SELECT 1 FROM "Event" WHERE "runId" = $1 AND "seq" = 1 AND "data" NOT LIKE '{"$digest":%'`;

interface UpkeepContext {
  store: Store;
  settings: Pick<Settings, 'retentionMs'>;
  log: Logger;
}

/** A run whose upkeep fails does not hold up the others. */
async function logIfFailed({ log }: UpkeepContext, runId: string, work: Promise<unknown>): Promise<void> {
  await work.catch((error) => {
    if (isUnavailable(error)) throw error;
    log.warn({ runId }, `Upkeep passed over a run: ${error.message}`);
  });
}

async function snapshotLongRuns(context: UpkeepContext, signal: AbortSignal): Promise<number> {
  const { store } = context;
  for (const { id } of await store.database.query<{ id: string }>(DUE_FOR_SNAPSHOT, EVENTS_BETWEEN_SNAPSHOTS)) {
    if (!signal.aborted) await logIfFailed(context, id, takeSnapshot(store, id));
  }
  return MINUTE_MS;
}

async function shrinkOldRuns(context: UpkeepContext, signal: AbortSignal): Promise<number> {
  const { store, settings, log } = context;
  const removed = await pruneRuns(store, Date.now() - settings.retentionMs, signal);
  if (removed > 0) log.info({ removed }, 'Removed runs that are past retention');
  await sweepFiles(store.database, Date.now() - DAY_MS, signal);
  await removeLeftCopies();
  await pruneEvents(store.database, Date.now() - settings.retentionMs, signal);
  for await (const runs of finishedBefore(store.database, Date.now() - settings.retentionMs / 2, signal)) {
    for (const { id } of runs.filter(({ headSeq }) => headSeq >= EVENTS_WORTH_COMPACTING)) {
      if (signal.aborted || (await store.database.query(UNCOMPACTED, id)).length === 0) continue;
      await logIfFailed(context, id, compactRun(store, id));
    }
  }
  return Math.min(HOUR_MS, Math.max(1000, settings.retentionMs / 10));
}

/** Takes snapshots, compacts and applies retention, now and from time to time. Any number of processes may. */
export function startUpkeep(runtime: UpkeepContext): { close(): Promise<void> } {
  const loops = [
    startLoop('Taking snapshots', runtime.log, (signal) => snapshotLongRuns(runtime, signal)),
    startLoop('Retention', runtime.log, (signal) => shrinkOldRuns(runtime, signal)),
  ];
  return { close: async () => void (await Promise.all(loops.map((loop) => loop.close()))) };
}
