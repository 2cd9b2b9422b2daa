import { createHash } from 'node:crypto';
import { ReweaveError } from '@reweave/engine';
import type { WorkflowStartOptions } from '@temporalio/client';
import { requirePackage } from './packages.ts';
import { type RunRef, WAKE, WORKFLOW } from './protocol.ts';
import type { TemporalTarget } from './target.ts';

const CALL_MS = 5000;
const RECONNECT_MS = 1000;

const SIGN_IN = 'refused this client. Check `temporal.apiKeyEnv` and `temporal.tls`';
const UNREACHABLE = 'cannot be reached. Check that it is running, and the `temporal` setting';

/** By gRPC status. */
const PROBLEMS = new Map([
  [3, 'refused the request. Check the `temporal` setting'],
  [5, 'has no such namespace. Create it, or correct `temporal.namespace`'],
  [7, SIGN_IN],
  [8, 'is over one of its limits. Raise that limit'],
  [16, SIGN_IN],
]);

/** Tells Temporal which runs need a worker. Every failure is `UNAVAILABLE`, and every call is safe to repeat. */
export interface Dispatcher {
  /** Has a worker look at the run, even if one just has. */
  wake(run: RunRef, workflow: string): Promise<void>;
  /** Starts the run's workflow unless one is open, and resolves with whether it did. */
  ensure(run: RunRef, workflow: string): Promise<boolean>;
  /** Resolves if Temporal answers and has the namespace. */
  check(): Promise<void>;
  close(): Promise<void>;
}

function explain(error: Error, address: string): ReweaveError {
  if (error.cause instanceof Error) return explain(error.cause, address);
  const { code = 0, details = error.message } = error as { code?: number; details?: string };
  const problem = PROBLEMS.get(error.name === 'NamespaceNotFoundError' ? 5 : code) ?? UNREACHABLE;
  return new ReweaveError('UNAVAILABLE', `Temporal at ${address} ${problem} (${details.trim()}).`);
}

/** It connects when it is first used, and again after Temporal has been away. */
export async function openDispatcher(target: TemporalTarget): Promise<Dispatcher> {
  requirePackage('@temporalio/client');
  const { Connection, WorkflowClient, WorkflowExecutionAlreadyStartedError } = await import('@temporalio/client');
  const { namespace, taskQueue, heartbeatTimeoutMs } = target;
  const connection = Connection.lazy({
    ...target.connection,
    channelArgs: { 'grpc.max_reconnect_backoff_ms': RECONNECT_MS },
    // Callers try again themselves, and the client's own retries would hide the cause behind a deadline.
    interceptors: [],
  });
  const client = new WorkflowClient({ connection, namespace });
  const call = <T>(work: () => Promise<T>): Promise<T> =>
    connection
      .withDeadline(Date.now() + CALL_MS, work)
      .catch((error) => Promise.reject(explain(error, target.connection.address)));
  const optionsOf = (run: RunRef, workflow: string): WorkflowStartOptions => ({
    workflowId: `${taskQueue}/${run.tenant}/${run.runId}`,
    taskQueue,
    args: [run, heartbeatTimeoutMs],
    // Where Temporal has fairness switched on, these take turns. A key may have 64 bytes.
    priority: { fairnessKey: createHash('sha256').update(`${run.tenant}/${workflow}`).digest('base64url') },
  });
  const isKnown = (error: unknown): false | Promise<never> =>
    error instanceof WorkflowExecutionAlreadyStartedError ? false : Promise.reject(error);
  return {
    wake: async (run, workflow) =>
      void (await call(() => client.signalWithStart(WORKFLOW, { ...optionsOf(run, workflow), signal: WAKE }))),
    ensure: (run, workflow) => call(() => client.start(WORKFLOW, optionsOf(run, workflow)).then(() => true, isKnown)),
    check: async () => void (await call(() => connection.workflowService.describeNamespace({ namespace }))),
    close: () => connection.close(),
  };
}
