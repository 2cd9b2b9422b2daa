// Converts the runs that migration 002 has listed. Each batch is one transaction, so a process that is killed loses one
// batch of work, and any number of processes may convert at once.

import { parseJson, type RunState, stringifyJson } from '@reweave/engine';
import { signHead } from '../chain.ts';
import { type Checkpoint, readCheckpoint } from '../checkpoint.ts';
import type { Database, Sql, Transaction, Value } from '../database.ts';
import type { Snapshot } from '../generated/sqlite/browser.ts';
import { type Rows, sealed, sourceRow } from '../rows.ts';
import { isValid, LARGEST_SNAPSHOT, readSnapshots, type Snapshots, sizeOfRun, snapshotChecksum } from '../snapshots.ts';
import { storeValues, ValuePacker } from '../values.ts';
import { convertRecords, type SomeRecords } from './records.ts';

const RUNS_A_BATCH = 200;
const BYTES_A_BATCH = 8 * 2 ** 20;

interface OldRun {
  checkpoint: Checkpoint;
  snapshots: Snapshots;
}

/** A statement and its arguments. */
type Write = [string, ...Value[]];

interface Converted {
  runId: string;
  writes: Write[];
  values: Rows['Value'];
}

function* rowWrites(
  { checkpoint: { run, lists } }: OldRun,
  records: SomeRecords,
  values: ValuePacker,
): Generator<Write> {
  const { workflow, input = null, head } = records;
  const rewrite = (table: string, id: string, value: object): Write => {
    const { record, checksum } = sealed(run.id, value, table === 'Node' ? values : undefined);
    const text = `UPDATE "${table}" SET "record" = $3, "checksum" = $4 WHERE "runId" = $1 AND "id" = $2`;
    return [text, run.id, id, record, checksum];
  };
  if (workflow) {
    const source = sourceRow({ head: { id: run.id }, workflow, input } as RunState);
    const text = 'UPDATE "RunSource" SET "workflow" = $2, "input" = $3, "checksum" = $4 WHERE "runId" = $1';
    yield [text, run.id, source.workflow, source.input, source.checksum];
  }
  if (head) {
    const { record, checksum } = sealed(run.id, head);
    const text = 'UPDATE "Run" SET "record" = $2, "checksum" = $3, "costKnown" = $4, "degraded" = $5 WHERE "id" = $1';
    yield [text, run.id, record, checksum, !head.unpriced, head.degraded ?? false];
  }
  for (const node of records.nodes) yield rewrite('Node', node.spec.id, node);
  for (const [place, mutation] of records.mutations.entries())
    if (stringifyJson(mutation) !== stringifyJson(lists.mutations[place]))
      yield rewrite('GraphMutation', mutation.id, mutation);
  for (const escalation of records.escalations) {
    yield rewrite('Escalation', escalation.id, escalation);
    const fix = escalation.resolution?.fix;
    const text = 'UPDATE "RememberedFix" SET "fingerprint" = $2, "record" = $3 WHERE "id" = $1';
    if (fix) yield [text, fix.id, fix.fingerprint, stringifyJson(fix)];
  }
}

/**
 * Sound rows become a snapshot at the head, in place of any other. With damaged rows, an earlier snapshot is all that
 * can stand in for them, so that is converted. A damaged snapshot stays as it is, and gets no successor.
 */
function snapshotsOf(
  old: OldRun,
  records: SomeRecords,
  values: ValuePacker,
  now: number,
): Omit<Snapshot, 'checksum'>[] {
  const { run, problems } = old.checkpoint;
  const { valid } = old.snapshots;
  if (problems.length > 0 || old.snapshots.problems.length > 0)
    return valid.map((one) => ({ ...one, records: values.pack(convertRecords(parseJson(one.records), now)) }));
  const { nodes, mutations, escalations } = records;
  const sizes = [...nodes, ...mutations, ...escalations].map((record) => values.pack(record).length);
  if (!valid[0] && sizes.reduce((a, b) => a + b, 0) > LARGEST_SNAPSHOT) return [];
  const compacted = valid.some((one) => one.compacted);
  return [{ runId: run.id, seq: run.headSeq, hash: run.headHash, compacted, records: values.pack(records) }];
}

/** The key signs nothing for a run that it had not vouched for. */
function isSignedWith(key: string, { checkpoint: { run }, snapshots }: OldRun): boolean {
  const signature = signHead(key, run.id, { seq: run.headSeq, hash: run.headHash });
  return run.headSignature === signature && snapshots.valid.every((snapshot) => isValid(snapshot, key));
}

function convert(old: OldRun, key: string | undefined, now: number): Converted {
  const { run, lists, workflow, input, head } = old.checkpoint;
  const records = convertRecords({ workflow, input, head, ...lists }, now);
  const signer = key && isSignedWith(key, old) ? key : undefined;
  const values = new ValuePacker(run.id);
  const writes = [...rowWrites(old, records, values)];
  for (const { seq } of old.snapshots.valid)
    writes.push(['DELETE FROM "Snapshot" WHERE "runId" = $1 AND "seq" = $2', run.id, seq]);
  for (const snapshot of snapshotsOf(old, records, values, now)) {
    const { seq, hash, compacted } = snapshot;
    const text = `INSERT INTO "Snapshot" ("runId", "seq", "hash", "compacted", "records", "checksum")
      VALUES ($1, $2, $3, $4, $5, $6)`;
    writes.push([text, run.id, seq, hash, compacted, snapshot.records, snapshotChecksum(snapshot, signer)]);
  }
  return { runId: run.id, writes, values: values.take() };
}

async function readBatch(sql: Sql, after: string): Promise<OldRun[]> {
  const listed = `SELECT "runId" FROM "_Unconverted" WHERE "runId" > $1 ORDER BY "runId" LIMIT ${RUNS_A_BATCH}`;
  const batch: OldRun[] = [];
  let total = 0;
  for (const { runId } of await sql.query<{ runId: string }>(listed, after)) {
    const checkpoint = await readCheckpoint(sql, runId);
    if (!checkpoint) continue;
    batch.push({ checkpoint, snapshots: await readSnapshots(sql, runId) });
    total +=
      (await sizeOfRun(sql, runId)) + stringifyJson([checkpoint.workflow, checkpoint.input, checkpoint.head]).length;
    if (total > BYTES_A_BATCH) break;
  }
  return batch;
}

async function writeBatch(sql: Transaction, batch: Converted[]): Promise<void> {
  for (const { runId, writes, values } of batch) {
    // Another process may have converted it meanwhile.
    const [taken] = await sql.query('DELETE FROM "_Unconverted" WHERE "runId" = $1 RETURNING "runId"', runId);
    if (!taken) continue;
    await storeValues(sql, values);
    for (const write of writes) await sql.query(...write);
  }
}

/** Resolves once no run of format 1 is left. It takes no lock when there is none. */
export async function convertRuns(database: Database, signingKey?: string): Promise<void> {
  for (let after = ''; ; ) {
    const batch = await database.reading((sql) => readBatch(sql, after));
    const last = batch.at(-1);
    if (!last) return;
    const converted = batch.map((old) => convert(old, signingKey, Date.now()));
    await database.writing(async (sql) => {
      await sql.script(database.dialect.lock);
      await writeBatch(sql, converted);
    });
    after = last.checkpoint.run.id;
  }
}
