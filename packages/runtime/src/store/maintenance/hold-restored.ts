import { randomUUID } from 'node:crypto';
import { fingerprint, holdRestoredRun } from '@reweave/engine';
import { prepareCommit } from '../commit.ts';
import { stopRecalls } from '../recalls.ts';
import { haltJob } from '../replay-jobs.ts';
import type { Store } from '../store.ts';
import { forgetMissedTimes } from '../triggers.ts';

/** Makes a copy of a backup safe to open: nothing in it goes on by itself. No other process may have the store. */
export async function holdRestored(store: Store): Promise<void> {
  const { database, ledger, journal } = store;
  const incidentId = fingerprint('restore', randomUUID());
  const unfinished = 'SELECT "id", "ownerId" FROM "Run" WHERE "finishedAt" IS NULL';
  for (const { id, ownerId } of await database.query<{ id: string; ownerId: string | null }>(unfinished)) {
    const fence = (await ledger.claim(id, incidentId, ownerId)) as number;
    const { state, head } = await ledger.load(id);
    const { events } = holdRestoredRun(state, incidentId, Date.now());
    const batch = {
      state,
      events,
      head,
      fence,
      release: {},
      durable: false,
      answers: [],
      observations: [],
    };
    await journal.commit(() => prepareCommit(batch));
  }
  for (const { id } of await database.query<{ id: string }>(`SELECT "id" FROM "Replay" WHERE "status" = 'RUNNING'`))
    await haltJob(store, id, 'STOPPED', 'It was restored from a backup, and may have gone on after that was made.');
  await database.query(`UPDATE "ReplayItem" SET "status" = 'SKIPPED' WHERE "status" = 'STARTING'`);
  await stopRecalls(store);
  await forgetMissedTimes(database, Date.now());
}
