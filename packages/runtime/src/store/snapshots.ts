import type { EventType } from '@reweave/engine';
import { sha256, sign } from './chain.ts';
import type { Sql } from './database.ts';
import type { Snapshot } from './generated/sqlite/browser.ts';

/** The mutation log, which compaction keeps whole. */
export const KEPT_EVENTS: readonly string[] = [
  'RepairStarted',
  'MutationApplied',
  'RepairJudged',
] satisfies EventType[];

/** A snapshot is one string, and a second copy of every row. */
export const LARGEST_SNAPSHOT = 64 * 2 ** 20;
const SIZE_OF_RUN = `SELECT sum(octet_length("record")) AS "bytes" FROM (SELECT "record" FROM "Node" WHERE "runId" = $1
  UNION ALL SELECT "record" FROM "GraphMutation" WHERE "runId" = $1
  UNION ALL SELECT "record" FROM "Escalation" WHERE "runId" = $1) AS "records"`;

/** The bytes in the records of its nodes, mutations and escalations. */
export async function sizeOfRun(sql: Sql, runId: string): Promise<number> {
  const [size] = await sql.query<{ bytes: number | null }>(SIZE_OF_RUN, runId);
  return Number(size?.bytes);
}

export async function isTooLarge(sql: Sql, runId: string): Promise<boolean> {
  return (await sizeOfRun(sql, runId)) > LARGEST_SNAPSHOT;
}

export interface Snapshots {
  /** Oldest first. */
  valid: Snapshot[];
  /** A sentence for each that is not. */
  problems: string[];
}

/** A replay trusts a snapshot as it does the log, so the key that signs the one signs the other. */
export function snapshotChecksum(snapshot: Omit<Snapshot, 'checksum'>, key?: string): string {
  const { runId, seq, hash, compacted, records } = snapshot;
  const digest = sha256(['snapshot', runId, seq, hash, Number(compacted), records].join('\n'));
  return key ? `${digest} ${sign(key, 'snapshot', digest)}` : digest;
}

export function isValid(snapshot: Snapshot, key?: string): boolean {
  // With no key at hand, a signature that follows the digest can only be left unchecked.
  return String(snapshot.checksum).startsWith(snapshotChecksum(snapshot, key));
}

export async function readSnapshots(sql: Sql, runId: string, key?: string): Promise<Snapshots> {
  const found: Snapshots = { valid: [], problems: [] };
  for (const snapshot of await sql.query<Snapshot>(
    'SELECT * FROM "Snapshot" WHERE "runId" = $1 ORDER BY "seq"',
    runId,
  )) {
    if (isValid(snapshot, key)) found.valid.push(snapshot);
    else found.problems.push(`The snapshot at event ${snapshot.seq} does not match its checksum.`);
  }
  return found;
}
