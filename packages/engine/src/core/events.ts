import type { AgentPlace, TurnAction } from '../model/agent.ts';
import type { Circumstances, Diagnosis, Scores, Verdict } from '../model/diagnosis.ts';
import type { Failure } from '../model/failure.ts';
import type { Scope } from '../model/job.ts';
import type { Json } from '../model/json.ts';
import type { Purpose, Reservation, Spend, Usage } from '../model/records/attempt.ts';
import type { OpenRepair, Setback, Suspicion } from '../model/records/climb.ts';
import type { DeadLetter } from '../model/records/dead-letter.ts';
import type { Escalation, EscalationStatus, LadderStep, Resolution } from '../model/records/escalation.ts';
import type { GraphChange, Level, Mutation } from '../model/records/mutation.ts';
import type { Footprint, KeyOrigin, Prior, Reads } from '../model/records/prior.ts';
import type { Warning } from '../model/records/warning.ts';
import type { RunLimit } from '../model/trigger.ts';
import type { Budget, Workflow } from '../model/workflow.ts';
import type { RecoveryStrategy } from './inputs.ts';
import type { Grant } from './instance.ts';
import type { Flight, Resume, SkipReason, Wait } from './phase.ts';
import type { RunHead, RunState, RunStatus } from './state.ts';

export interface EffectRef {
  nodeId: string;
  key: string;
}

export interface RunEvents {
  RunStarted: {
    id: string;
    workflow: Workflow;
    input: Json;
    title?: string;
    limit?: RunLimit;
    startedBy?: string;
    formerStarters?: string[];
    replayOf?: string;
    rerun?: RunHead['rerun'];
    prior?: Prior[];
  };
  /** If `queued`, it has work that is left for another process, or for when this one has room. */
  RunStatusChanged: { status: RunStatus; queued?: boolean };
  /** Its turn under the workflow's `limit` has come. */
  RunAdmitted: object;
  RunRecovered: { strategy: RecoveryStrategy; interrupted: string[]; damage?: string };
  RunAborted: { ending: 'FAILED' | 'CANCELLED'; reason: string; by?: string };
  RunFinished: { status: RunStatus; output?: Json };
  /** A person has had a flagged output of a completed run redone. */
  RunReopened: { by: string };
  /** It goes by this workflow from now on, and these instances take their new definitions from it. */
  RunRedefined: { workflow: Workflow; nodeIds: string[]; by: string };
  BudgetRaised: { budget: Budget };
  DeadLettered: { letter: DeadLetter };
  WarningRaised: { warning: Warning };
}

/** An item, a round, an inner node, a turn or a tool call, as its parent opens it. */
export interface Child {
  id: string;
  scope?: Scope;
  place?: AgentPlace;
  /** Only a turn of an agent has one. */
  action?: TurnAction;
  /** The place among its parent's `prior.children` of the one that it takes over. */
  prior?: number;
  /** The prior was for other work, so the parent keeps it too, in case a correction brings that work back. */
  sharesPrior?: boolean;
  /** The digest of the item that this instance had until now, if what it did for that item cannot be undone. */
  displaces?: string;
}

/** Each is about the instance `nodeId`. */
export interface NodeEvents {
  /** Its action has started. `task` is given if that is a worker's, with the end of its `timeout`. */
  NodeStarted: { hasEffect?: boolean; task?: { until?: number } };
  /** Its service has said that its action is safe to repeat. */
  MarkedRepeatable: unknown;
  /** It waits until its skill's rate lets it start. */
  NodePaced: unknown;
  /** Its start is taken back, as its action did nothing, and it waits for its route's pace. `failure` is the route's refusal. */
  NodeHeld: { route: string; failure?: Failure };
  /** Its check, a review or a planner's call is now in flight. */
  NodeExamined: { by: Exclude<Flight['type'], 'pace' | 'perform'> };
  /** It waits for these. One that is dormant or was removed is taken up again. `input` is that of another file's nodes. */
  ChildrenOpened: { children: Child[]; input?: Json; until?: number };
  /** It no longer has these children, nor anything inside them. */
  ChildrenRemoved: { ids: string[] };
  WaitBegan: { on: Extract<Wait, { type: 'timer' | 'event' }> };
  EventTaken: { eventId: string };
  ModelCalled: { purpose: Purpose; model: string; prompt: string; failoverId?: string; reserved?: Reservation };
  /** The budget has less left than this, the least that the call would cost. */
  CallRefused: { cost: Spend };
  ModelAnswered: { attempt: number; usage?: Usage; failure?: Failure; abandoned?: boolean };
  /** It has an output that has yet to pass its check. */
  OutputProduced: { output: Json; scores?: Scores } & Footprint;
  /** With no `output`, the candidate is the output. */
  NodeCompleted: { output?: Json; scores?: Scores; suppliedBy?: string } & Footprint;
  /** `error` is what a tool call gives its model. */
  NodeSkipped: { why: SkipReason; error?: string };
  /** What it keeps of its prior work, and the `edits` with which that was done. */
  WorkCompared: { keeps: 'output' | 'key' | 'nothing'; edits?: Grant['edits'] };
  /** `output` is one that its schema or scores rejected at once. `resume` is `gate` if its check could not answer. */
  NodeFailed: FailureFinding & { resume: Resume; output?: Json; scores?: Scores; reads?: Reads; knockOnOf?: string };
  /** Its action, or its check, is to run again. `forced` work was asked for by a person. */
  NodeQueued: { retryAt?: number; feedback?: string; forced?: boolean; grant?: Grant };
  /** It waits for a turn in which to go on where it was, or with `resume`. */
  NodeDeferred: { resume?: Resume; by?: string; extraRounds?: number };
  /**
   * An output that it was computed from is being redone. If `dormant`, so is its parent. With `reopened`, that output is
   * one of its children's, and it waits for them again. With `kept`, its work stands if it turns out to be the same.
   * With `sent`, the same request would go out under the same key.
   */
  NodeInvalidated: {
    because: string;
    dormant?: boolean;
    reopened?: boolean;
    kept?: { digest?: string };
    sent?: { digest: string; key: KeyOrigin };
  };
  NodeInterrupted: unknown;
  /** What was in flight has ended and its result is of no use, but for the side effect that it may have had. */
  WorkDiscarded: { output?: Json; failure?: Failure };
}

/** What healing made of a failure. */
export interface FailureFinding {
  failure: Failure;
  diagnosis: Diagnosis;
  circumstances: Circumstances;
  setback: Setback;
  /** What it uses up. A rejection is a try too. */
  spends?: 'try' | 'rejection' | 'wait';
  /** The models that cannot answer this request. */
  skipModels?: string[];
}

export interface LadderEvents {
  /** Its failure is put down to the output of `to`. With steps `awaited`, it is looked at again once those have ended. */
  FaultTraced: { to: string; awaited: string[] };
  /** With a `suspicion`, the blame was inferred. */
  NodeBlamed: FailureFinding & { accuser?: string; suspicion?: Suspicion };
  OutputReviewed: { verdicts: Verdict[] };
  /** With `against`, it is cleared only of that accuser's suspicion. */
  OutputUpheld: { against?: string };
  PlanReceived: { refusal?: Failure };
  LevelPassed: LadderStep & { outgrown?: boolean };
  RepairStarted: { repair: OpenRepair; level: Level; summary: string; key?: string };
  MutationApplied: { mutation: Mutation };
  /** As its `splitAbove` says, and so by no repair. */
  NodeSplit: { change: GraphChange };
  /** `unrestored` names the mutations that stay although the repair did not help. */
  RepairJudged: {
    repairId: string;
    helped: boolean;
    actualCost: number;
    unrestored?: string[];
    helperFailure?: string;
  };
}

export interface EscalationEvents {
  EscalationOpened: { escalation: Escalation };
  /** It now waits for a person for as long as that takes, and under another incident. */
  EscalationHeld: { id: string; summary: string; incidentId: string };
  EscalationReminded: { id: string; deadlineAt: number };
  EscalationClosed: { id: string; status: EscalationStatus; resolution: Resolution };
  /** Its probe failed, and it waits on under the same escalation. */
  NodeParked: { nodeId: string; escalationId: string };
}

export interface SagaEvents {
  UndosOrdered: { effects: EffectRef[]; final?: boolean };
  EffectsWaived: { effects: EffectRef[] };
  UndoFailed: EffectRef & { failure: Failure; stuck: boolean };
  UndoFinished: EffectRef;
}

export type AboutNode<Events> = { [T in keyof Events]: Events[T] & { nodeId: string } };

/** What each type of event holds. */
export type EventData = RunEvents & AboutNode<NodeEvents> & AboutNode<LadderEvents> & EscalationEvents & SagaEvents;
export type EventType = keyof EventData;
export type EventOf<T extends EventType> = { type: T; at: number; data: EventData[T] };
export type RunEvent = { [T in EventType]: EventOf<T> }[EventType];

/** How a group of events changes a run. An event is stored after it is applied, so what it holds is never altered. */
export type Evolvers<Events = EventData> = {
  [T in keyof Events]?: (state: RunState, data: Events[T], at: number) => void;
};
