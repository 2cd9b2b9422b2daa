import type { DeadLetter } from '../dead-letters/dead-letter.ts';
import type { Diagnosis, Scores, Verdict } from '../diagnosis/diagnosis.ts';
import type { Failure } from '../diagnosis/failure.ts';
import type { Escalation, EscalationStatus, LadderStep, Resolution } from '../escalations/escalation.ts';
import type { Budget, Workflow } from '../graph/workflow.ts';
import type { Json } from '../json.ts';
import type { OpenRepair } from '../ladder/climb.ts';
import type { Level, Mutation } from '../mutations/mutation.ts';
import type { Circumstances, RecoveryStrategy } from './inputs.ts';
import type {
  Flight,
  Footprint,
  NodeState,
  Prior,
  Purpose,
  Reads,
  Reservation,
  RunState,
  RunStatus,
  Spend,
  Usage,
  Warning,
} from './state.ts';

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
    startedBy?: string;
    replayOf?: string;
    prior?: Prior[];
  };
  RunStatusChanged: { status: RunStatus };
  RunRecovered: { strategy: RecoveryStrategy; interrupted: string[]; damage?: string };
  RunAborted: { ending: 'FAILED' | 'CANCELLED'; reason: string; by?: string };
  RunFinished: { status: RunStatus; output?: Json };
  /** A person has had a flagged output of a completed run redone. */
  RunReopened: { by: string };
  BudgetRaised: { budget: Budget };
  DeadLettered: { letter: DeadLetter };
  WarningRaised: { warning: Warning };
}

/** Each is about the node `nodeId`. */
export interface NodeEvents {
  NodeStarted: unknown;
  /** Anything but its action is now in flight. */
  NodeExamined: { by: Exclude<Flight['type'], 'perform'> };
  ModelCalled: { purpose: Purpose; model: string; prompt: string; failoverId?: string; reserved?: Reservation };
  /** The budget has less left than this, the least that the call would cost. */
  CallRefused: { cost: Spend };
  ModelAnswered: { attempt: number; usage?: Usage; failure?: Failure; abandoned?: boolean };
  /** Its action gave an output that has yet to pass its check. */
  OutputProduced: { output: Json; scores?: Scores } & Footprint;
  /** With no `output`, the candidate is the output. */
  NodeCompleted: { output?: Json; scores?: Scores; suppliedBy?: string } & Footprint;
  NodeSkipped: unknown;
  /** What a replay keeps of the node's earlier work. */
  WorkCompared: { keeps: 'output' | 'key' | 'nothing' };
  /** `output` is one that its schema or scores rejected at once. */
  NodeFailed: {
    failure: Failure;
    diagnosis: Diagnosis;
    circumstances: Circumstances;
    output?: Json;
    scores?: Scores;
    knockOnOf?: string;
    reads?: Reads;
  };
  /** Its action is to run again. `forced` work was asked for by a person. */
  NodeQueued: { retryAt?: number; feedback?: string; forced?: boolean; approved?: string; approvedCode?: string };
  /** It waits for a turn in which to go on where it was. */
  NodeDeferred: { next?: NodeState['next']; by?: string };
  /** An output that it was computed from is being redone. */
  NodeInvalidated: { because: string };
  NodeInterrupted: unknown;
  /** What was in flight has ended and its result is of no use, but for the side effect that it may have had. */
  WorkDiscarded: { output?: Json; failure?: Failure };
}

export interface LadderEvents {
  NodeBlamed: { failure: Failure; diagnosis: Diagnosis; circumstances: Circumstances; accuser?: string };
  OutputReviewed: { verdicts: Verdict[] };
  OutputUpheld: unknown;
  PlanReceived: { refusal?: Failure };
  LevelPassed: LadderStep & { outgrown?: boolean };
  RepairStarted: { repair: OpenRepair; level: Level; summary: string; key?: string };
  MutationApplied: { mutation: Mutation };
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
  NodeParked: { nodeId: string };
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
export type Evolvers<Events> = { [T in keyof Events]: (state: RunState, data: Events[T], at: number) => void };
