import { setImmediate as nextTurn } from 'node:timers/promises';
import { ReweaveError } from '@reweave/engine';
import { GENESIS, signHead } from '../chain.ts';
import { readCheckpoint } from '../checkpoint.ts';
import type { Sql } from '../database.ts';
import { findLog, walkLog } from '../event-log.ts';
import type { Store } from '../index.ts';
import { describe, noSuchRun } from '../run-ledger.ts';
import { KEPT_EVENTS, readSnapshots, snapshotChecksum } from '../snapshots.ts';
import { ValueReader } from '../values.ts';
import { fileProblems } from './files.ts';

const PAGE_SIZE = 500;
/** A signed run has an unsigned snapshot if a process without the key converted it. */
const UNSIGNED = `("headSignature" IS NULL OR EXISTS
  (SELECT 1 FROM "Snapshot" WHERE "runId" = "Run"."id" AND "seq" = "convertedSeq" AND "Snapshot"."checksum" NOT LIKE '% %'))`;

export interface Integrity {
  runId: string;
  intact: boolean;
  /** Absent where the log is sound, even if a row or a snapshot is not. */
  firstBadSeq?: number;
  /** How many its log should hold. */
  events: number;
  /** What is wrong, in sentences. */
  problem?: string;
}

async function inspect(
  sql: Sql,
  runId: string,
  signingKey?: string,
  soundFiles = new Set<string>(),
): Promise<Integrity | undefined> {
  const log = await findLog(sql, runId);
  if (!log) return undefined;
  const { valid, problems } = await readSnapshots(sql, runId, signingKey);
  const snapshot = valid.at(-1);
  const values = new ValueReader(sql, runId);
  const fault = await walkLog(sql, log, {
    values,
    from: GENESIS,
    signingKey,
    mayLackData: ({ seq, type }) => Boolean(snapshot?.compacted && seq <= snapshot.seq && !KEPT_EVENTS.includes(type)),
    visit({ seq, hash }) {
      if (seq === snapshot?.seq && hash !== snapshot.hash)
        problems.push(`The snapshot at event ${seq} is of another log.`);
    },
  });
  if (snapshot && snapshot.seq > log.head.seq)
    problems.push(`The snapshot at event ${snapshot.seq} is ahead of the log.`);
  const rows = (await readCheckpoint(sql, runId, values))?.problems ?? [];
  const files = await fileProblems(sql, runId, soundFiles);
  const problem = describe([...(fault ? [fault.message] : []), ...problems, ...rows, ...files]);
  return { runId, intact: !problem, firstBadSeq: fault?.seq, events: log.head.seq, problem };
}

/** Checks a run's chain, its head's signature, its snapshots, its rows and its files. Rejects with `NOT_FOUND`. */
export async function verifyRun({ database, signingKey }: Store, runId: string): Promise<Integrity> {
  const integrity = await database.reading((sql) => inspect(sql, runId, signingKey));
  if (!integrity) throw noSuchRun(runId);
  return integrity;
}

async function* runIds(sql: Sql, condition = 'true'): AsyncGenerator<string> {
  const text = `SELECT "id" FROM "Run" WHERE "id" > $1 AND ${condition} ORDER BY "id" LIMIT ${PAGE_SIZE}`;
  for (let after: string | undefined = ''; after !== undefined; await nextTurn()) {
    const page: { id: string }[] = await sql.query(text, after);
    for (const { id } of page) yield id;
    after = page.at(-1)?.id;
  }
}

/** Every run, oldest first, and then those whose own row has been removed. */
export async function* verifyRuns({ database, signingKey }: Store): AsyncGenerator<Integrity> {
  const soundFiles = new Set<string>();
  for await (const runId of runIds(database)) {
    // Retention may have taken it meanwhile.
    const integrity = await database.reading((sql) => inspect(sql, runId, signingKey, soundFiles));
    if (integrity) yield integrity;
  }
  const orphans = await database.query<{ runId: string }>(
    'SELECT "runId" FROM "RunSource" WHERE NOT EXISTS (SELECT 1 FROM "Run" WHERE "id" = "runId") ORDER BY 1',
  );
  for (const { runId } of orphans) yield { runId, intact: false, events: 0, problem: "The run's own row is missing." };
}

/** Vouches for the intact runs that were written before the key was set, and gives their number. */
export async function signRuns({ database, signingKey: key }: Store): Promise<number> {
  if (!key)
    throw new ReweaveError('BAD_USER_INPUT', 'There is no key to sign with. Set signingKeyEnv in the settings.');
  let signed = 0;
  for await (const runId of runIds(database, UNSIGNED)) {
    const found = await database.reading(async (sql) => {
      const log = await findLog(sql, runId);
      if (!log || (log.signature && log.signature !== signHead(key, runId, log.head))) return undefined;
      if (!(await inspect(sql, runId))?.intact) return undefined;
      return { log, snapshots: (await readSnapshots(sql, runId)).valid };
    });
    if (!found) continue;
    const { head } = found.log;
    signed += await database.writing(async (sql) => {
      for (const snapshot of found.snapshots) {
        const update = 'UPDATE "Snapshot" SET "checksum" = $3 WHERE "runId" = $1 AND "seq" = $2';
        await sql.query(update, runId, snapshot.seq, snapshotChecksum(snapshot, key));
      }
      const update = 'UPDATE "Run" SET "headSignature" = $3 WHERE "id" = $1 AND "headHash" = $2 RETURNING "id"';
      return (await sql.query(update, runId, head.hash, signHead(key, runId, head))).length;
    });
  }
  return signed;
}
