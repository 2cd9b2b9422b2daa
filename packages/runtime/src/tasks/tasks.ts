import type { Json, JsonObject, Scores } from '@reweave/engine';

export interface TaskOrder {
  /** The same after a crash or a handover, so that the next owner waits for the same task. */
  id: string;
  queue: string;
  runId: string;
  /** That of the owner who asks. Once the run has a later one, no worker is given the task. */
  fence: number;
  /** In its stored form, which holds no secret. */
  context: JsonObject;
  /** Called once it is in the queue and has no answer. */
  onQueued?(): void;
}

export type TaskResult =
  | { type: 'completed'; output: Json; scores?: Scores }
  /** What the worker passed to `failTask`, unread. With `unrevealed` no worker saw it: a secret in it has changed. */
  | { type: 'failed'; failure: Json; unrevealed?: boolean }
  /** Its worker stopped sending heartbeats. */
  | { type: 'expired' }
  /** The signal ended the wait. If no worker had claimed it, it did nothing. */
  | { type: 'withdrawn'; claimed: boolean };

/** The run's side of the queues that outside workers poll. */
export interface Tasks {
  /** Queues the task unless it is there already, and waits for its end. It outlasts a store that is unavailable. */
  dispatch(order: TaskOrder, signal: AbortSignal): Promise<TaskResult>;
}
