import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Sql } from '../database.ts';
import type { Store } from '../index.ts';
import { releaseFiles } from './files.ts';

const PAGE_SIZE = 200;
/** One transaction removes whole runs until it has removed this many events. */
const EVENTS_A_BATCH = 5000;

/** Every table with a `runId`, but for those whose rows outlive the run: remembered fixes, tallies, and the items of replay jobs. */
export const RUN_TABLES = [
  'RunSource',
  'Event',
  'Value',
  'Snapshot',
  'Node',
  'GraphMutation',
  'Escalation',
  'DeadLetter',
  'Warning',
  'RunRequest',
  'Observation',
  'Task',
  'Listener',
  'Place',
  'Exchange',
  'RunSearch',
];

/**
 * A replay stays as long as the run that it replays, whose letters are followed through it to the latest try.
 * A dismissed letter stays while a replay job has it, which would take a missing one for recovered.
 */
const REMOVE_RUN = `DELETE FROM "Run" WHERE "id" = $1 AND "finishedAt" < $2 AND "updatedAt" < $2 AND "ownerId" IS NULL
  AND NOT EXISTS (SELECT 1 FROM "DeadLetter" AS "letter" WHERE "runId" = $1 AND NOT "recovered" AND ("dismissedAt" IS NULL
    OR "letter"."id" IN (SELECT "letterId" FROM "ReplayItem" WHERE "status" IN ('PENDING', 'STARTING', 'RUNNING', 'WAITING'))))
  AND NOT EXISTS (SELECT 1 FROM "Escalation" WHERE "runId" = $1 AND "status" || '' = 'OPEN')
  AND NOT EXISTS (SELECT 1 FROM "Run" AS "replayed" WHERE "replayed"."id" = "Run"."replayOf")
  RETURNING "id"`;

export interface OldRun {
  id: string;
  startedAt: number;
  finishedAt: number | null;
  headSeq: number;
}

/** The runs that finished before this time, oldest first. Each page costs the same, however many runs there are. */
export async function* finishedBefore(sql: Sql, time: number, signal?: AbortSignal): AsyncGenerator<OldRun[]> {
  const text = `SELECT "id", "startedAt", "finishedAt", "headSeq" FROM "Run"
    WHERE "startedAt" >= $1 AND "startedAt" < $3 AND ("startedAt" > $1 OR "id" > $2)
    ORDER BY "startedAt", "id" LIMIT ${PAGE_SIZE}`;
  let last: Pick<OldRun, 'id' | 'startedAt'> | undefined = { id: '', startedAt: 0 };
  for (; last && !signal?.aborted; await nextTurn()) {
    const page: OldRun[] = await sql.query(text, last.startedAt, last.id, time);
    yield page.filter(({ finishedAt }) => finishedAt !== null && finishedAt < time);
    last = page.at(-1);
  }
}

/** Takes runs off the front of the list. */
async function removeBatch(sql: Sql, runs: OldRun[], before: number): Promise<number> {
  let removed = 0;
  for (let events = 0; events < EVENTS_A_BATCH && runs.length > 0; ) {
    const { id, headSeq } = runs.shift() as OldRun;
    if ((await sql.query(REMOVE_RUN, id, before)).length === 0) continue;
    for (const table of RUN_TABLES) await sql.query(`DELETE FROM "${table}" WHERE "runId" = $1`, id);
    await releaseFiles(sql, id, before);
    await sql.query('UPDATE "RunTally" SET "removed" = TRUE WHERE "runId" = $1', id);
    events += headSeq;
    removed++;
  }
  return removed;
}

async function removeReplayJobs({ database }: Store, before: number): Promise<void> {
  const old = `SELECT "id" FROM "Replay" WHERE "finishedAt" < $1 AND NOT EXISTS
    (SELECT 1 FROM "ReplayItem" WHERE "replayId" = "id" AND "status" IN ('STARTING', 'RUNNING', 'WAITING'))`;
  for (const { id } of await database.query<{ id: string }>(old, before)) {
    await database.writing(async (sql) => {
      await sql.query('DELETE FROM "ReplayItem" WHERE "replayId" = $1', id);
      await sql.query('DELETE FROM "Replay" WHERE "id" = $1', id);
    });
    await nextTurn();
  }
}

/** Removes the runs that finished before this time and that nothing waits on, and gives their number. */
export async function pruneRuns(store: Store, before: number, signal?: AbortSignal): Promise<number> {
  let removed = 0;
  for await (const runs of finishedBefore(store.database, before, signal)) {
    for (; runs.length > 0 && !signal?.aborted; await nextTurn()) {
      removed += await store.database.writing((sql) => removeBatch(sql, runs, before));
    }
  }
  await removeReplayJobs(store, before);
  return removed;
}
