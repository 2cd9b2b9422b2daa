import {
  evolve,
  type Json,
  parseJson,
  type RecoveryStrategy,
  ReweaveError,
  type RunRecords,
  type RunState,
  rebuild,
  recordsOf,
  restore,
  takeTouched,
} from '@reweave/engine';
import { brokenHash, GENESIS } from './chain.ts';
import { type Checkpoint, readCheckpoint } from './checkpoint.ts';
import type { Database, Sql } from './database.ts';
import { decodeEvent, findLog, type Log, walkLog } from './event-log.ts';
import type { Event, Snapshot } from './generated/sqlite/browser.ts';
import { findRunByKey } from './idempotency-store.ts';
import type { ChainHead } from './journal.ts';
import { storedSource } from './runs.ts';
import { salvage } from './salvage.ts';
import { isTooLarge, readSnapshots } from './snapshots.ts';
import { ValueReader } from './values.ts';

export interface LoadedRun {
  /** Nothing in it is touched. */
  state: RunState;
  /** For the next batch. It appends after any damage, which stays as evidence. */
  head: ChainHead;
  strategy: RecoveryStrategy;
  /** What is wrong with what is stored, in sentences. With `REPLAY` it is only a snapshot that was passed over. */
  damage?: string;
}

export interface RunLedger {
  /** Takes the run if `from` still owns it, and gives the new fencing token. */
  claim(runId: string, ownerId: string, from: string | null): Promise<number | undefined>;
  /** Rebuilds a run from its log, else from its checkpoint, else as far as is needed to abort it. Rejects with `NOT_FOUND`. */
  load(runId: string): Promise<LoadedRun>;
  /** From its rows, for display. */
  read(runId: string): Promise<RunRecords | undefined>;
  inputOf(runId: string): Promise<Json | undefined>;
  /** The run that was started with this idempotency key. */
  findByKey(workflow: string, key: string): Promise<string | undefined>;
}

const SHOWN_PROBLEMS = 3;

export function noSuchRun(runId: string): ReweaveError {
  return new ReweaveError('NOT_FOUND', `There is no run ${runId}. Check its id and the tenant.`);
}

export function describe(problems: string[]): string | undefined {
  const more = problems.length > SHOWN_PROBLEMS ? [`${problems.length - SHOWN_PROBLEMS} more are like these.`] : [];
  return [...problems.slice(0, SHOWN_PROBLEMS), ...more].join(' ') || undefined;
}

/** The state is as far as the log is sound, and `problem` says why that is not its end. */
async function rebuildFromLog(
  sql: Sql,
  log: Log,
  snapshot?: Snapshot,
  signingKey?: string,
): Promise<{ state?: RunState; problem?: string }> {
  const values = new ValueReader(sql, log.runId);
  const records = snapshot && parseJson<RunRecords>(snapshot.records);
  if (records && (await values.fill([records])).length > 0)
    return { problem: 'A value of its snapshot is missing, or does not match its hash.' };
  let state = records && restore(records);
  if ((snapshot?.seq ?? 0) < log.convertedSeq)
    return {
      state,
      problem: `The events up to ${log.convertedSeq} are of an earlier format, and no snapshot covers them.`,
    };
  let problem: string | undefined;
  const visit = (event: Event, filled?: object): void => {
    if (problem) return;
    try {
      if (state) evolve(state, decodeEvent(event, filled));
      else state = rebuild([decodeEvent(event, filled)]);
    } catch (error) {
      problem = `Event ${event.seq} cannot be replayed: ${(error as Error).message}`;
    }
  };
  const fault = await walkLog(sql, log, { from: snapshot ?? GENESIS, signingKey, values, visit });
  return { state, problem: problem ?? fault?.message };
}

/** A converted run that is too large for a snapshot goes on from its rows, for as long as they and its log are sound. */
async function needsNoSnapshot(sql: Sql, log: Log, signingKey?: string): Promise<boolean> {
  if (log.convertedSeq === 0 || !(await isTooLarge(sql, log.runId))) return false;
  return !(await walkLog(sql, log, { from: GENESIS, signingKey, values: new ValueReader(sql, log.runId) }));
}

async function load(sql: Sql, runId: string, key?: string): Promise<LoadedRun> {
  const log = await findLog(sql, runId);
  if (!log) throw noSuchRun(runId);
  const { valid, problems } = await readSnapshots(sql, runId, key);
  const { state, problem } = await rebuildFromLog(sql, log, valid.at(-1), key);
  if (state && !problem) return { state, head: log.head, strategy: 'REPLAY', damage: describe(problems) };

  const checkpoint = (await readCheckpoint(sql, runId)) as Checkpoint;
  if (checkpoint.problems.length + problems.length === 0 && (await needsNoSnapshot(sql, log, key)))
    return { state: restore(salvage(checkpoint)), head: log.head, strategy: 'CHECKPOINT' };
  return {
    state: restore(salvage(checkpoint, checkpoint.problems.length > 0 ? state && recordsOf(state) : undefined)),
    head: { seq: Math.max(log.head.seq, log.last.seq), hash: brokenHash(String(log.last.hash)) },
    strategy: checkpoint.problems.length > 0 ? 'ABORT' : 'CHECKPOINT',
    damage: describe([String(problem), ...problems, ...checkpoint.problems]),
  };
}

export function createLedger(database: Database, signingKey?: string): RunLedger {
  const ledger: RunLedger = {
    async claim(runId, ownerId, from) {
      const [run] = await database.query<{ fence: number }>(
        `UPDATE "Run" SET "ownerId" = $2, "fence" = "fence" + 1, "wakeAt" = NULL, "woken" = FALSE
          WHERE "id" = $1 AND "ownerId" IS NOT DISTINCT FROM $3 RETURNING "fence"`,
        runId,
        ownerId,
        from,
      );
      return run?.fence;
    },
    async load(runId) {
      const loaded = await database.reading((sql) => load(sql, runId, signingKey));
      takeTouched(loaded.state);
      return loaded;
    },
    async read(runId) {
      const checkpoint = await database.reading((sql) => readCheckpoint(sql, runId));
      if (!checkpoint) return undefined;
      if (checkpoint.problems.length > 0) return recordsOf((await ledger.load(runId)).state);
      const { workflow, input, head, lists } = checkpoint;
      return { workflow, input, head, ...lists } as RunRecords;
    },
    async inputOf(runId) {
      const source = await storedSource(database, runId);
      return source && parseJson(source.input);
    },

    findByKey: (workflow, key) => findRunByKey(database, workflow, key),
  };
  return ledger;
}
