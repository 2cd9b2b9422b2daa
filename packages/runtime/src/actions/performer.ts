import type {
  CommandOf,
  Failure,
  GateResult,
  Job,
  Json,
  JsonObject,
  Outcome,
  Renderer,
  Verdict,
  Workflow,
} from '@reweave/engine';
import type { CallRecorder } from '../providers/models.ts';
import type { Interceptor } from './intercept.ts';
import type { Stop } from './stop.ts';

export interface RunScope {
  runId: string;
  workflow: Workflow;
  input: Json;
}

/** The reason with which a shutdown stops work. A worker's task is left in its queue for the next owner. */
export const HANDOVER = 'handover';

export interface Assignment extends RunScope {
  /** The fencing token under which the run is owned. */
  fence: number;
  /** Once it is aborted the work is ended, child processes too, and answered promptly. */
  stop: Stop;
  recorder: CallRecorder;
  /** Called once its worker's task is in the queue and has no answer. An answer after that wakes the run. */
  onQueued?(): void;
  /** Called if its service says that the action is safe to repeat. Await it, or a crash may lose that. */
  markRepeatable?(): unknown;
  /** Present in a test or a backtest, in which nothing that writes is carried out. */
  interceptor?: Interceptor;
  /** Adds to the record of the attempt in flight. It must hold no secret. */
  recordExchange?(part: { sent?: JsonObject; received?: JsonObject }): void;
}

/**
 * Carries out the engine's commands. No method rejects: whatever goes wrong is a failure in its answer. Nothing that it
 * answers or records holds a secret or passes a limit. Skill and node breakers are the caller's business.
 */
export interface Performer {
  /** Runs the action within its deadline, then the schema. */
  perform(command: CommandOf<'perform'>, assignment: Assignment): Promise<Outcome>;
  check(command: CommandOf<'check'>, assignment: Assignment): Promise<GateResult>;
  /** A reviewer that fails, or whose answer cannot be read, gives no verdict. */
  review(command: CommandOf<'review'>, assignment: Assignment): Promise<Verdict[]>;
  plan(command: CommandOf<'plan'>, assignment: Assignment): Promise<{ patch?: Json; failure?: Failure }>;
  /** The caller has sat out the delay. */
  undo(command: CommandOf<'undo'>, assignment: Assignment): Promise<Failure | undefined>;
  /** Puts an output that a person supplied through the limits, the schema and the check. It comes back redacted. */
  vet(job: Job, output: Json, assignment: Assignment): Promise<GateResult & { output: Json }>;
  renderer(run: RunScope): Renderer;
}

/** Notes the process groups of `run` actions, so that recovery can end those of a dead owner. */
export interface ChildLedger {
  /** Returns a function to call once the group has ended. */
  track(pid: number): () => void;
}

/** For where no recovery would read the notes. The watchdog still ends the children of a process that dies. */
export const NO_LEDGER: ChildLedger = { track: () => () => {} };
