import type { Json, RunStatus } from '@reweave/engine';
import type { EscalationView as Escalation, RunView as Run, RunHeadView as RunSummary } from '@reweave/runtime';
import type { DecisionInput } from '../library/runtime.ts';

export interface ClientOptions {
  /** By default `REWEAVE_URL`, or else http://127.0.0.1:4000. */
  url?: string;
  /** By default `REWEAVE_TOKEN`. */
  token?: string;
}

export interface RunQuery {
  status?: readonly RunStatus[];
  workflow?: string;
  /** Part of its id, its idempotency key, its title or a value in its input. */
  search?: string;
  /** By default 50. */
  limit?: number;
}

export interface WaitOptions {
  /** The statuses that end the wait, besides those that end a run. By default it ends once the run needs a person. */
  until?: readonly RunStatus[];
  /** Ends the wait, and not the run. */
  signal?: AbortSignal;
}

export interface ClientRuns {
  /** Resolves with the run's id once it is stored. After `UNAVAILABLE`, repeat it with the same `idempotencyKey`. */
  start(workflow: string, options?: { input?: Json; idempotencyKey?: string }): Promise<string>;
  get(id: string): Promise<Run | undefined>;
  /** Newest first. */
  list(query?: RunQuery): Promise<RunSummary[]>;
  /** It outlasts a restart of the server. */
  wait(id: string, options?: WaitOptions): Promise<Run>;
  /** Stops it, and undoes its side effects. */
  cancel(id: string, options?: { reason?: string }): Promise<void>;
}

export interface ClientEvents {
  /** Resolves once the event is stored, with false if it repeats an earlier one. */
  send(
    name: string,
    options?: { key?: string | number | bigint; data?: Json; idempotencyKey?: string },
  ): Promise<boolean>;
}

export interface ClientEscalations {
  get(id: string): Promise<Escalation | undefined>;
  /** All that are open, newest first. */
  list(query?: { workflow?: string }): Promise<Escalation[]>;
  /** The first decision wins, and a later one rejects with `CONFLICT`. */
  resolve(id: string, resolution: Omit<DecisionInput, 'by' | 'groups'>): Promise<void>;
}

/** A server's API, as the holder of one token. Whatever it refuses is a `ReweaveError`. */
export interface Client {
  runs: ClientRuns;
  events: ClientEvents;
  escalations: ClientEscalations;
  /** Any other query or mutation. Resolves with its `data`. */
  graphql<Data = unknown>(query: string, variables?: object): Promise<Data>;
}
