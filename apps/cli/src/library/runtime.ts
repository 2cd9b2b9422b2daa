import type { FileValue, Json, JsonObject, ResolutionAction } from '@reweave/engine';
import type {
  CallContext,
  CheckpointHealth,
  DeadLetterEntry,
  DeadLetterFilter,
  EventOptions,
  NewDeadLetter,
  ReplayJob,
  ReplayRequest,
  RunView as Run,
  TriggerView as Trigger,
  Upload,
  WorkflowDefinition,
} from '@reweave/runtime';

export interface RuntimeOptions {
  /** The project's folder, which the other paths are relative to. By default the working directory. */
  directory?: string;
  /** A settings file, or the settings themselves in that file's form. By default `reweave.yaml`, if there is one. */
  config?: string | object;
  /** The data directory. By default `.reweave` in the project. */
  data?: string;
  /** By default `default`. */
  tenant?: string;
  /**
   * Also does what a server does for this tenant with nobody asking: schedules, recovery, probes, replays, notifications
   * and retention. The process then stays alive until `close`.
   */
  background?: boolean;
  /**
   * The program's own workflows, each with a name. They are started by that name as files are, and their unfinished
   * runs go on with the plain functions that they hold.
   */
  workflows?: readonly WorkflowDefinition[];
  /** Named undos, as for `compensations.register`. With `background`, give them here: recovery begins at once. */
  undos?: Record<string, (context: CallContext) => unknown>;
}

/** Who did something and why, for the record. */
export interface Attribution {
  by: string;
  reason?: string;
}

/** A person's answer to an escalation: one of its recommendations, or an action with what that action needs. */
export interface DecisionInput {
  by: string;
  /** Their groups, for `approve.by`. Your program vouches for both. */
  groups?: string[];
  recommendationId?: string;
  action?: ResolutionAction;
  /** With `PROVIDE_OUTPUT`. It must pass the node's gate. */
  output?: Json;
  /** With `APPROVE`: new values for the keys of `with` that the approval lets be edited. */
  with?: JsonObject;
  /** With `APPLY_PATCH`. */
  patch?: Json;
  /** With `RAISE_BUDGET`: the new limits, written as in a workflow. */
  budget?: { usd?: number; tokens?: number; time?: string };
  /** Lets later failures of the same kind heal this way. */
  remember?: boolean;
  note?: string;
}

export interface RunOptions {
  input?: Json;
  /** Each is stored, and goes into the input as a file, under its key. */
  files?: Record<string, Upload | Upload[]>;
  idempotencyKey?: string;
  /** Who starts it, for the record and for `approve.by.notStarter`. */
  by?: string;
}

export interface RuntimeRuns {
  /** Takes a workflow's name, or a definition. Resolves with the run's id once it is stored. */
  start(workflow: string | WorkflowDefinition | object, options?: RunOptions): Promise<string>;
  get(id: string): Promise<Run | undefined>;
  /** Resolves once the run has ended, or waits only for a person, an event or a timer over `retry.maxWait`. */
  wait(id: string): Promise<Run>;
  /** The run as it is now and after it changes, until `wait` would resolve. A slow reader skips states. */
  watch(id: string): AsyncIterable<Run>;
  /** The content of a file that the run holds. */
  readFile(id: string, file: FileValue): Promise<Uint8Array>;
  /** Stops it, and undoes its side effects. */
  cancel(id: string, attribution: Attribution): Promise<void>;
}

export interface RuntimeEvents {
  /** Wakes every run that waits for the event. Resolves once it is stored, with false if it repeats an earlier one. */
  send(name: string, options?: EventOptions): Promise<boolean>;
}

/** `name` is the trigger's: `schedule` by default, which is a workflow's first. */
export interface RuntimeTriggers {
  /** This tenant's schedules and webhooks, of one workflow or of all. */
  list(workflow?: string): Promise<Trigger[]>;
  /** The times that pass while a schedule is paused never fire. */
  pause(workflow: string, options: { by: string; name?: string }): Promise<Trigger>;
  resume(workflow: string, options: { by: string; name?: string }): Promise<Trigger>;
  /** Starts a run as the schedule would, and gives its id. */
  runNow(workflow: string, options: { by: string; name?: string }): Promise<string>;
}

export interface RuntimeEscalations {
  /** The first decision wins, and a later one rejects with `CONFLICT`. */
  resolve(id: string, resolution: DecisionInput): Promise<void>;
}

/** A page of entries: at most `limit`, from the one that follows `after`. */
export interface DeadLetterPage {
  limit?: number;
  after?: Pick<DeadLetterEntry, 'id' | 'at'>;
}

export interface RuntimeDeadLetters {
  /** Resolves once the entry is stored. */
  enqueue(entry: NewDeadLetter): Promise<DeadLetterEntry>;
  /** Oldest first. */
  readEntries(filter?: DeadLetterFilter, page?: DeadLetterPage): Promise<DeadLetterEntry[]>;
  listUnrecoveredEntries(filter?: DeadLetterFilter, page?: DeadLetterPage): Promise<DeadLetterEntry[]>;
  /** Runs the entries' work again, as new runs. Resolves once each has ended or waits for a person. */
  replay(request: ReplayRequest): Promise<ReplayJob>;
  /** Takes entries out of lists, counts and replays, and gives the number that were not dismissed already. */
  dismiss(ids: readonly string[], attribution: Required<Attribution>): Promise<number>;
  /** Removes the recovered entries, and gives their number. */
  flush(): Promise<number>;
}

export interface RuntimeCompensations {
  /** Makes `undo: { named: name }` call this. It may be called more than once, with one `idempotencyKey`. */
  register(name: string, undo: (context: CallContext) => unknown): void;
  /** Undoes a finished run's side effects, newest first, or tries its stuck undos again. Resolves once that is over. */
  compensate(runId: string, attribution: Attribution): Promise<Run>;
}

export interface RuntimeCheckpoints {
  /** The outputs that a run has committed, by node id. Recovery never computes these again. */
  read(runId: string): Promise<Record<string, Json>>;
  /** Finds the active runs that have committed nothing for too long. */
  health(): Promise<CheckpointHealth>;
}

export interface RuntimeRecovery {
  /** Takes up the runs whose process died or stopped, and gives their ids, and from then on each waiting run that falls due. Register named undos first. */
  bootstrap(): Promise<string[]>;
}

/** The engine of one tenant, inside your process. Whatever it refuses is a `ReweaveError`. */
export interface Runtime {
  runs: RuntimeRuns;
  events: RuntimeEvents;
  triggers: RuntimeTriggers;
  escalations: RuntimeEscalations;
  deadLetters: RuntimeDeadLetters;
  compensations: RuntimeCompensations;
  checkpoints: RuntimeCheckpoints;
  recovery: RuntimeRecovery;
  /** Lets the steps in flight finish or hands them over, and closes the store. It aborts no run. */
  close(): Promise<void>;
}
