import type { Json } from '../model/json.ts';
import type { Spend } from '../model/records/attempt.ts';
import type { DeadLetter } from '../model/records/dead-letter.ts';
import type { Escalation } from '../model/records/escalation.ts';
import type { Level, Mutation } from '../model/records/mutation.ts';
import type { Warning } from '../model/records/warning.ts';
import type { RunLimit } from '../model/trigger.ts';
import type { Budget, Workflow } from '../model/workflow.ts';
import type { Instance } from './instance.ts';
import type { RunIndex } from './run-index.ts';

export const RUN_STATUSES = [
  'EXECUTING',
  'VERIFYING',
  'PAUSED',
  'WAITING',
  'COMPENSATING',
  'COMPLETED',
  'FAILED',
  'CANCELLED',
] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

/** The part of a run that is small, whatever the size of its graph. */
export interface RunHead {
  id: string;
  status: RunStatus;
  startedAt: number;
  finishedAt?: number;
  startedBy?: string;
  /** Who started the runs that this one replays. */
  formerStarters?: string[];
  title?: string;
  limit?: RunLimit;
  /** Nothing is started until the host says that its limit has room for it. */
  awaitsTurn?: boolean;
  /** A model with no price has been called, so `spent.usd` is not the whole cost. */
  unpriced?: boolean;
  /** It has a warning of the kind `DEGRADED`. */
  degraded?: boolean;
  /** The run that this one replays. */
  replayOf?: string;
  /** A person had that run run again from this node. It is `replayOf`, or lies before that in the same line. */
  rerun?: { of: string; from: string };
  output?: Json;
  failureReason?: string;
  /** How it will end, once its undos have run. */
  ending?: 'FAILED' | 'CANCELLED';
  undosOrdered?: boolean;
  /** The open escalation until whose decision nothing is started or undone. */
  heldBy?: string;
  /** Once it has been aborted: the nodes whose side effects were not undone. */
  standing?: string[];
  budget: Budget;
  spent: Spend;
  /** The part of `spent` that went on repairs: the sum of the costs in the mutation log. */
  spentOnRepairs: Spend;
  /** The most that one model call has cost, which is what a repair's calls are expected to. */
  largestCall?: Spend;
  /** The time in which it waited or was queued, which its budget is not charged for. */
  pausedMs: number;
  pausedAt?: number;
  graphVersion: number;
  /** The highest level of the ladder at which something was done. */
  level?: Level;
  /** The last `Effect.order` given out. */
  effectCount: number;
}

/** Everything that `evolve` builds. All but `index` is plain data, and `restore` rebuilds a run from that. */
export interface RunState {
  workflow: Workflow;
  input: Json;
  head: RunHead;
  nodes: Map<string, Instance>;
  mutations: Map<string, Mutation>;
  escalations: Map<string, Escalation>;
  deadLetters: Map<string, DeadLetter>;
  warnings: Map<string, Warning>;
  index: RunIndex;
}

/** A run as plain JSON: a snapshot, or its stored rows. Lists are oldest first. */
export interface RunRecords extends Pick<RunState, 'workflow' | 'input' | 'head'> {
  nodes: Instance[];
  mutations: Mutation[];
  escalations: Escalation[];
  deadLetters: DeadLetter[];
  warnings: Warning[];
}

/** The records that events have touched since `takeTouched` was last called. They are live, so serialise them at once. */
export interface Touched extends Omit<RunRecords, 'workflow' | 'input' | 'head'> {
  counts: { nodes: number; done: number; retrying: number; waiting: number };
}

export function isFinished(status: RunStatus): boolean {
  return status === 'COMPLETED' || status === 'FAILED' || status === 'CANCELLED';
}
