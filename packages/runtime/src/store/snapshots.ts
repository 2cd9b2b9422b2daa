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

function isValid(snapshot: Snapshot, key?: string): boolean {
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
