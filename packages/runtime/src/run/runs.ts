import {
  type Json,
  type Prior,
  type Renderer,
  type Request,
  ReweaveError,
  type RunHead,
  type RunRecords,
  type Workflow,
} from '@reweave/engine';
import type { RunScope } from '../actions/performer.ts';
import type { Upload } from '../values/uploads.ts';

export interface StartOptions {
  input?: Json;
  /** Each is stored, and goes into the input under its key. */
  files?: Record<string, Upload | Upload[]>;
  /** Starting a workflow twice with one key gives one run. */
  idempotencyKey?: string;
  startedBy?: string;
  /** The input may name this person's uploads. A trigger has none, whatever a token is called. */
  uploadedBy?: string;
  /** Makes it a replay of that run, whose nodes did this. */
  replay?: { of: string; prior: Prior[]; rerun?: RunHead['rerun'] };
}

/** Unlike the other limits that a start may meet, this one clears. */
export class QueueFull extends ReweaveError {
  constructor(queuedRuns: number) {
    super(
      'LIMIT_EXCEEDED',
      `${queuedRuns} runs of this workflow are queued already (limits.queuedRuns). Try again later.`,
    );
  }
}

/** A tenant's runs, wherever they are driven. Refusals are `ReweaveError`s. */
export interface Runs {
  /** Checks the input, and resolves with the run's id once the run is stored. */
  start(workflow: Workflow, options?: StartOptions): Promise<string>;
  renderer(run: RunScope): Renderer;
  /** Resolves once the request has been carried out and stored, by this process or by the run's owner. */
  request(runId: string, request: Request): Promise<void>;
  /**
   * Resolves once the run has ended, or waits only for a person, an event or a timer over `retry.maxWait`. Meanwhile it
   * takes the run up whenever that is due, or its owner dies. If this process brought it to rest it may give what was
   * stored, which shares objects with the workflow and must not be changed. A run that waits for its turn is at rest
   * only while those that hold it up are, and they are taken up likewise. Once `signal` is aborted it outwaits no more.
   */
  rested(runId: string, signal?: AbortSignal): Promise<RunRecords | undefined>;
  /** Whether the run needs an owner, which only the program with its plain functions can be, and has not got one. */
  awaitsProgram(runId: string): Promise<boolean>;
}
