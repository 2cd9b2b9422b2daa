import type { PathStates } from '../model/breaker.ts';
import type { Circumstances, Scores, Verdict } from '../model/diagnosis.ts';
import type { Failure, ModelFailure } from '../model/failure.ts';
import type { Renderer } from '../model/job.ts';
import type { Json } from '../model/json.ts';
import type { Decider } from '../model/records/approvers.ts';
import type { CallSize, Purpose, Usage } from '../model/records/attempt.ts';
import type { Decision } from '../model/records/escalation.ts';
import type { Footprint, Reads } from '../model/records/prior.ts';
import type { Workflow } from '../model/workflow.ts';

/** The quality vector that came with an output, or what is wrong with that output. */
export interface GateResult {
  scores?: Scores;
  /** `INVALID_OUTPUT` or `CHECK_FAILED`, or whatever kept the check from answering. */
  rejection?: Failure;
}

export type Outcome =
  | ({ type: 'output'; output: Json /** Its prompt held a secret. */; masked?: boolean } & Footprint & GateResult)
  | { type: 'failure'; failure: Failure; reads?: Reads }
  /** It did nothing, and is to wait for the pace of its route. `failure` is the route's refusal, if it was sent. */
  | { type: 'held'; route: string; failure?: Failure }
  /** A shutdown ended it, and it is safe to start again. */
  | { type: 'handedOver' };

export type OutcomeOf<T extends Outcome['type']> = Extract<Outcome, { type: T }>;

/** What a person or a client asks of a run. A refusal is a `ReweaveError`, and changes nothing. */
export type Request =
  | { type: 'resolve'; escalationId: string; decision: Decision }
  | { type: 'cancel'; by: string; reason?: string }
  /** Cuts a back-off short. */
  | { type: 'retryNow'; nodeId: string; by: string }
  /** With `incidentId`, its escalation joins that incident. */
  | { type: 'flag'; nodeId: string; by: string; reason: string; incidentId?: string }
  /** Retries the nodes of these escalations, and all that was built on them, as `current` defines them. */
  | ({ type: 'redo'; escalationIds: string[]; note?: string; current: Workflow } & Decider)
  /** Lets a parked node try again, at no cost in tries. */
  | { type: 'probe'; escalationId: string }
  /** An event has been sent. It goes to the oldest wait for it, unless the run has taken it before or is younger. */
  | { type: 'signalled'; id: string; name: string; key?: string; data: Json; at: number }
  /** Undoes a finished run's side effects, or tries its stuck undos again. */
  | { type: 'compensate'; by: string; reason?: string };

export type RecoveryStrategy = 'REPLAY' | 'CHECKPOINT' | 'ABORT';

export type Input =
  | Request
  | { type: 'performed'; nodeId: string; outcome: Outcome; circumstances?: Circumstances }
  | { type: 'checked'; nodeId: string; result: GateResult; circumstances?: Circumstances }
  | { type: 'reviewed'; nodeId: string; verdicts: Verdict[]; circumstances?: Circumstances }
  | { type: 'planned'; nodeId: string; patch?: Json; failure?: Failure }
  | { type: 'undone'; nodeId: string; key: string; failure?: Failure }
  /** Asks for permission to call a model, which is given if a `ModelCalled` event follows. `after` is the model that it takes over from. */
  | {
      type: 'calling';
      nodeId: string;
      purpose: Purpose;
      model: string;
      prompt: string;
      size?: CallSize;
      after?: ModelFailure;
      breakers?: PathStates;
    }
  | {
      type: 'called';
      nodeId: string;
      attempt: number;
      usage?: Usage;
      failure?: Failure;
      abandoned?: boolean;
      ignored?: string[];
    }
  /** The service of the action in flight says that it is safe to repeat. */
  | { type: 'repeatable'; nodeId: string }
  /** The workflow's `limit` has room for the run. */
  | { type: 'admitted' }
  | { type: 'woke'; nodeId?: string }
  /** A shutdown ended what was in flight for the node, and it is safe to start again. */
  | { type: 'handedOver'; nodeId: string }
  | { type: 'paced'; nodeId: string }
  /** The run has come out of a backup, and may have gone on since that was made. */
  | { type: 'restored'; incidentId: string }
  /** A process has taken the run up. `crashed` if its last owner died. */
  | { type: 'resumed'; crashed: boolean; strategy: RecoveryStrategy; damage?: string };

export type InputOf<T extends Input['type']> = Extract<Input, { type: T }>;

/** What the engine may not find out for itself. */
export interface Moment {
  now: number;
  /** From 0 to 1, for jitter. */
  random: number;
  render: Renderer;
  /** Start no action: the process is shutting down, or leaves the work to another. */
  draining?: boolean;
  /** In a dry run: whether the host gives this instance its output, whatever its kind, as it does for an action. */
  isIntercepted?(nodeId: string): boolean;
}
