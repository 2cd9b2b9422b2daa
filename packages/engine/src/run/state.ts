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

/** `least` is the prompt and `maxTokens`. With no `maxTokens`, `most` adds the longest answer that any model gives. */
export interface Reservation {
  least: Spend;
  most: Spend;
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

/** What an action took in and gave out, beside its output. */
export interface Footprint {
  /** Absent unless it is a function. */
  reads?: Reads;
  /** The size of its output. */
  bytes?: number;
}

/** What a node did in the run that this one replays, or in one before that. */
export interface Prior {
  nodeId: string;
  /** Of its rendered action. Absent if that can no longer be told. */
  digest?: string;
  reads?: Reads;
  /** Its result, if that stands and may be used for the same work. */
  output?: Json;
  scores?: Scores;
  /** Its check has been edited since, so the result must pass it anew. */
  recheck?: boolean;
  /** The result was built on a draft. */
  degraded?: boolean;
  /** What its idempotency key was made from, if it failed. */
  key?: { runId: string; generation: number };
  /** The run in which it had a side effect that still stands. */
  standsIn?: string;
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
  /** What the budget holds back for it while it is in flight. */
  reserved?: Reservation;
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
 * The command that a node waits on. `preview` is a `perform` that only renders the action, for approval or to compare it, and `audit` a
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
  reads?: Reads;
  prior?: Prior;
  /** Its work has been compared with `prior`. */
  compared?: boolean;
  /** The run that made its idempotency key, if that is an earlier one. */
  keyRunId?: string;
  /** The latest, oldest first. The event log has them all. */
  attempts: Attempt[];
  tries: number;
  /** Its tries, in which a part counts as its share of the whole. */
  runs: number;
  /** The attempt whose answer its latest try used. */
  answeredBy?: number;
  /** The repair that its model calls are now part of the cost of. */
  billedTo?: string;
  /** What reviews and plans have cost that no repair has followed yet. */
  unbilled?: Spend;
  /** The least that the call would cost which the budget refused it. */
  unaffordable?: Spend;
  /** The size of its output. */
  bytes?: number;
  /** An abort cut it off, and it had not failed. */
  interrupted?: boolean;
  /** What its next turn is for, if not a run of its action: to verify `candidate`, or to go on up the ladder. */
  next?: 'check' | 'climb';
  /** Rises whenever the work is no longer the same work, which gives it a new idempotency key. */
  generation: number;
  flight?: Flight;
  retryAt?: number;
  feedback?: string;
  /** The answer that `feedback` is about. */
  rejected?: Json;
  /** The digest of the action that a person approved. */
  approved?: string;
  /** The digest of the module that it called then. */
  approvedCode?: string;
  /** When its action was rendered for approval, which is what `"now"` then stands for. */
  shownAt?: number;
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
