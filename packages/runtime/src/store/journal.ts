import type { ErrorCode, RunEvent, RunState, Scores } from '@reweave/engine';
import type { Commit } from './commit.ts';
import type { Exchange } from './exchanges.ts';

/** The last link of a run's hash chain. */
export interface ChainHead {
  seq: number;
  hash: string;
}

/** An output that counts in the history behind accuracy and drift. */
export interface Observation {
  nodeId: string;
  generation: number;
  /** The skill's name, or `workflow/node` for an inline action. */
  subject: string;
  model?: string;
  at: number;
  confidence?: number;
  scores?: Scores;
  inputHash: string;
  outputHash: string;
  /** The output has proved wrong. */
  wrong: boolean;
}

export interface RequestReply {
  requestId: string;
  refusal?: { code: ErrorCode; message: string };
}

/** What a run's owner has decided since its last commit. */
export interface Batch {
  /** As the events leave it. Its touched records are the rows to write. */
  state: RunState;
  /** May be empty, where there is only an answer or a release to store. */
  events: RunEvent[];
  /** Absent for a new run. */
  head?: ChainHead;
  fence: number;
  /** With a new run. It has no owner if it is left for another process to take up. */
  origin?: { ownerId?: string; idempotencyKey?: string };
  /**
   * Gives up the lease. `wakeAt` is when the run next needs an owner, if ever. If it `expectsNews`, of an event or a
   * task, and some has come since it was claimed, it is due at once.
   */
  release?: { wakeAt?: number; expectsNews?: boolean };
  /** It holds the intent to run an action that is not safe to repeat, so it must be synced to disk. */
  durable: boolean;
  answers: RequestReply[];
  /** A later one of the same try replaces the earlier. */
  observations: Observation[];
  exchanges?: Exchange[];
}

/**
 * - `stored`: all of it is in the store. That is also the answer if an earlier try of the same commit got through.
 * - `fenced`: the run has another owner, and this try wrote nothing.
 * - `duplicate`: a run of that workflow has that idempotency key, and nothing was written.
 */
export type CommitResult = 'stored' | 'fenced' | 'duplicate';

/** The commit path. A run has one commit in flight at most, and commits of different runs share a transaction. */
export interface Journal {
  /** `take` is called once, as the transaction is put together. Rejects with `UNAVAILABLE` if the store cannot be written. */
  commit(take: () => Commit): Promise<CommitResult>;
}
