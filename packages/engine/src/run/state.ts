import type { DeadLetter } from '../dead-letters/dead-letter.ts';
import type { Diagnosis, Scores } from '../diagnosis/diagnosis.ts';
import type { Failure } from '../diagnosis/failure.ts';
import type { Escalation } from '../escalations/escalation.ts';
import type { Budget, NodeSpec, Workflow } from '../graph/workflow.ts';
import type { Json } from '../json.ts';
import type { Climb } from '../ladder/climb.ts';
import type { Level, Mutation } from '../mutations/mutation.ts';
import type { Effect } from '../saga/effect.ts';
import type { RunIndex } from './run-index.ts';

export const RUN_STATUSES = [
  'EXECUTING',
  'VERIFYING',
  'PAUSED',
  'COMPENSATING',
  'COMPLETED',
  'FAILED',
  'CANCELLED',
] as const;

export const NODE_STATUSES = [
  'PENDING',
  'RUNNING',
  'VERIFYING',
  'RETRYING',
  'WAITING',
  'COMPLETED',
  'SKIPPED',
  'FAILED',
  'COMPENSATED',
] as const;

export const PURPOSES = ['ACTION', 'CHECK', 'REVIEW', 'PLAN', 'UNDO'] as const;

export const WARNING_KINDS = [
  'RUBBER_STAMP',
  'THRASHING',
  'BYZANTINE_BLINDNESS',
  'BREAKER_CASCADE',
  'COMPENSATION_AMNESIA',
  'FALSE_POSITIVE',
  'SECRET_REDACTED',
  'DEGRADED',
] as const;

export type RunStatus = (typeof RUN_STATUSES)[number];
export type NodeStatus = (typeof NODE_STATUSES)[number];
export type Purpose = (typeof PURPOSES)[number];
export type WarningKind = (typeof WARNING_KINDS)[number];

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  usd: number;
  /** The provider reported none. */
  estimated?: boolean;
  /** The model has no price, so `usd` is 0 whatever the call cost. */
  unpriced?: boolean;
}

export interface Spend {
  usd: number;
  tokens: number;
}

/** The most that a model call may cost, worked out before it is made. */
export interface CallSize {
  inputTokens: number;
  /** Absent if the call sets no `maxTokens`. */
  outputTokens?: number;
  /** Absent for a model with no price. */
  usdPerMillion?: { input: number; output: number };
}

/** The top-level fields of `input` and `needs` that a function looked at. It never touched one that is left out. */
export interface Reads {
  input?: string[];
  needs?: string[];
}

/** One run of an action, or one call of a model. */
export interface Attempt {
  /** Counts from 1 within its node. */
  number: number;
  purpose: Purpose;
  model?: string;
  prompt?: string;
  skill?: string;
  startedAt: number;
  finishedAt?: number;
  usage?: Usage;
  failure?: Failure;
  diagnosis?: Diagnosis;
  /** It lost a hedge, or its result was no longer wanted. */
  abandoned?: boolean;
  /** The logged switch that led to this model. */
  failoverId?: string;
}

/** A guard had to act, or something else happened that a person should see. */
export interface Warning {
  id: string;
  at: number;
  kind: WarningKind;
  nodeId: string;
  message: string;
}

/**
 * The command that a node waits on. `preview` is a `perform` that only renders the action for approval, and `audit` a
 * `review` of an output that has not failed.
 */
export interface Flight {
  type: 'perform' | 'preview' | 'check' | 'audit' | 'review' | 'plan';
  /** How many attempts the node had made before it. */
  after: number;
  /** Its result is no longer wanted. */
  stale?: boolean;
}

export interface NodeState {
  spec: NodeSpec;
  /** The order in which nodes came into the run. */
  position: number;
  /** Its depth in the graph, from 0, when it was added or last changed. */
  wave: number;
  status: NodeStatus;
  /** A repair added it, and has been undone. It is no longer in the graph, but its trace is kept. */
  removed?: boolean;
  /** Passed its gate. A skipped node has its default here. */
  output?: Json;
  /** The latest output that has not passed the gate: under check, or rejected. */
  candidate?: Json;
  scores?: Scores;
  /** The output comes from the run that this one replays. */
  reused?: boolean;
  /** Its function has looked at the run's input. */
  readInput?: boolean;
  /** The latest, oldest first. The event log has them all. */
  attempts: Attempt[];
  tries: number;
  /** Its tries, in which a part counts as its share of the whole. */
  runs: number;
  usd: number;
  /** What its next turn is for, if not a run of its action: to verify `candidate`, to go on up the ladder, or to reuse `candidate`. */
  next?: 'check' | 'climb' | 'reuse';
  /** Rises whenever the work is no longer the same work, which gives it a new idempotency key. */
  generation: number;
  flight?: Flight;
  retryAt?: number;
  feedback?: string;
  /** The digest of the action that a person approved. */
  approved?: string;
  /** Its next try was asked for by a person. */
  forced?: boolean;
  /** Its open escalation. */
  escalationId?: string;
  /** The node whose wrong output made this one fail. */
  knockOnOf?: string;
  /** The nodes whose repairs this node's success would prove right. */
  proves?: string[];
  /** Consumers that have failed on its confident output. Two are enough to make it suspect. */
  doubters?: string[];
  /** Reviewers or a person stand by its output, so it is not blamed again. */
  upheld?: boolean;
  /** Its own breaker has let it through, or has counted its failure: each happens once a run. */
  admitted?: boolean;
  counted?: boolean;
  /** How often a process has died with it in flight. */
  crashes?: number;
  effects?: Effect[];
  climb?: Climb;
}

/** The part of a run that is small, whatever the size of its graph. */
export interface RunHead {
  id: string;
  status: RunStatus;
  startedAt: number;
  finishedAt?: number;
  startedBy?: string;
  title?: string;
  /** A model with no price has been called, so `spent.usd` is not the whole cost. */
  unpriced?: boolean;
  /** It has a warning of the kind `DEGRADED`. */
  degraded?: boolean;
  /** The run that this one replays. */
  replayOf?: string;
  output?: Json;
  failureReason?: string;
  /** How it will end, once its undos have run. */
  ending?: 'FAILED' | 'CANCELLED';
  undosOrdered?: boolean;
  budget: Budget;
  spent: Spend;
  /** The part of `spent` that went on anything but first tries. */
  spentOnRepairs: Spend;
  /** The most that one model call has cost, which is what a call in flight is expected to cost. */
  largestCall?: Spend;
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
  nodes: Map<string, NodeState>;
  mutations: Map<string, Mutation>;
  escalations: Map<string, Escalation>;
  deadLetters: Map<string, DeadLetter>;
  warnings: Map<string, Warning>;
  index: RunIndex;
}

/** A run as plain JSON: a snapshot, or its stored rows. Lists are oldest first. */
export interface RunRecords extends Pick<RunState, 'workflow' | 'input' | 'head'> {
  nodes: NodeState[];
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
