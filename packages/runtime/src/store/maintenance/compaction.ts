import { setImmediate as nextTurn } from 'node:timers/promises';
import { recordsOf } from '@reweave/engine';
import { compacted, isCompacted } from '../chain.ts';
import type { Row, Store } from '../index.ts';
import { isTooLarge, KEPT_EVENTS, readSnapshots, snapshotChecksum } from '../snapshots.ts';
import { storeValues, ValuePacker } from '../values.ts';
import { verifyRun } from './verify.ts';

const PAGE_SIZE = 500;

/**
 * Stores the run's state as of its head, in place of its earlier valid snapshots, and gives that head's number.
 * A run that is damaged, or too large, is left as it is.
 */
export async function takeSnapshot(store: Store, runId: string, compacting = false): Promise<number | undefined> {
  if (await isTooLarge(store.database, runId)) return undefined;
  const { state, head, damage } = await store.ledger.load(runId);
  if (damage) return undefined;
  const values = new ValuePacker(runId);
  const records = values.pack(recordsOf(state));
  return store.database.writing(async (sql) => {
    // The update changes nothing, but keeps retention and other snapshots off the run meanwhile.
    const [run] = await sql.query('UPDATE "Run" SET "fence" = "fence" WHERE "id" = $1 RETURNING "id"', runId);
    const { valid, problems } = await readSnapshots(sql, runId, store.signingKey);
    if (!run || problems.length > 0 || valid.some(({ seq }) => seq > head.seq)) return undefined;
    const snapshot = { runId, ...head, records, compacted: compacting || valid.some((old) => old.compacted) };
    await sql.query('DELETE FROM "Snapshot" WHERE "runId" = $1', runId);
    await storeValues(sql, values.take());
    await sql.insert('Snapshot', [{ ...snapshot, checksum: snapshotChecksum(snapshot, store.signingKey) }]);
    return head.seq;
  });
}

/** Replaces each event's data by its digest, but for the mutation log. False if the run is kept whole. */
export async function compactRun(store: Store, runId: string): Promise<boolean> {
  if (await isTooLarge(store.database, runId)) return false;
  const lastSeq = (await verifyRun(store, runId)).intact && (await takeSnapshot(store, runId, true));
  if (!lastSeq) return false;
  // From the end back, so that a compacted first event shows that the work was finished.
  for (let toSeq = lastSeq; toSeq > 0; toSeq -= PAGE_SIZE) {
    await store.database.writing(async (sql) => {
      const page = 'SELECT * FROM "Event" WHERE "runId" = $1 AND "seq" > $2 AND "seq" <= $3';
      for (const { seq, type, data } of await sql.query<Row.Event>(page, runId, toSeq - PAGE_SIZE, toSeq)) {
        const digest = compacted(data);
        if (KEPT_EVENTS.includes(type) || isCompacted(data) || digest.length >= data.length) continue;
        await sql.query('UPDATE "Event" SET "data" = $3 WHERE "runId" = $1 AND "seq" = $2', runId, seq, digest);
      }
    });
    await nextTurn();
  }
  return true;
}
