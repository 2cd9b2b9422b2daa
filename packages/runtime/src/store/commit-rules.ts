// What the two commit paths have in common.
import type { Commit } from './commit.ts';
import type { CommitResult } from './journal.ts';
import type { Rows, RunRow } from './rows.ts';

type Table = keyof Rows;

/** A row that is there already under this key is written over, or kept. A table with no rule refuses it. */
const CONFLICTS: Record<Table, { key: string[]; overwrite: boolean | 'unlessNull' } | undefined> = {
  RunSource: { key: ['runId'], overwrite: 'unlessNull' },
  Event: undefined,
  Value: { key: ['runId', 'hash'], overwrite: false },
  Node: { key: ['runId', 'id'], overwrite: true },
  Exchange: { key: ['runId', 'nodeId', 'attempt'], overwrite: 'unlessNull' },
  GraphMutation: { key: ['id'], overwrite: true },
  Escalation: { key: ['id'], overwrite: true },
  Warning: { key: ['id'], overwrite: true },
  Observation: { key: ['runId', 'nodeId', 'generation'], overwrite: true },
  // A replay or a person may have marked these since.
  DeadLetter: { key: ['id'], overwrite: false },
  RememberedFix: { key: ['id'], overwrite: false },
};

export const TABLES = Object.keys(CONFLICTS) as Table[];

/** The columns of a run that any step may change. None is indexed. */
export const PROGRESS_COLUMNS = [
  'finishedAt',
  'updatedAt',
  'costUsd',
  'repairCostUsd',
  'tokens',
  'costKnown',
  'degraded',
  'nodeCount',
  'doneCount',
  'retryingCount',
  'waitingCount',
  'rowCount',
  'record',
  'checksum',
  'headSeq',
  'headHash',
  'headSignature',
] as const satisfies (keyof RunRow)[];

export function columnList(names: readonly string[]): string {
  return names.map((name) => `"${name}"`).join(', ');
}

export function onConflict(table: Table, columns: string[]): string {
  const rule = CONFLICTS[table];
  if (!rule) return '';
  const newValue = (name: string): string =>
    rule.overwrite === 'unlessNull' ? `coalesce(excluded."${name}", "${table}"."${name}")` : `excluded."${name}"`;
  const updates = columns.filter((name) => !rule.key.includes(name)).map((name) => `"${name}" = ${newValue(name)}`);
  return `ON CONFLICT (${columnList(rule.key)}) DO ${rule.overwrite ? `UPDATE SET ${updates.join(', ')}` : 'NOTHING'}`;
}

export const ANSWER = 'UPDATE "RunRequest" SET "answer" = $2 WHERE "id" = $1';

/** Takes the run's id, and the sequence number of the commit's head. */
export const FIND_EARLIER_TRY = `SELECT "fence", (SELECT "hash" FROM "Event" WHERE "runId" = $1 AND "seq" = $2) AS "hash"
  FROM "Run" WHERE "id" = $1`;

export interface EarlierTry {
  fence: number;
  hash: string | null;
}

/** Why the run's row would not take a commit. */
export function refusalOf(commit: Commit, found: EarlierTry | undefined): CommitResult {
  if (!found) return commit.follows ? 'fenced' : 'duplicate';
  const landed = commit.rows.Event.length > 0 && found.hash === commit.head.hash;
  // An owner that has lost the run since must not go on to act.
  return landed && (commit.releases || found.fence === commit.run.fence) ? 'stored' : 'fenced';
}
