import type { Json } from '@reweave/engine';
import { digest } from '../access/secret.ts';
import type { Settings } from '../settings/settings.ts';
import type { Store } from '../store/index.ts';
import { workflowOfClaim } from '../store/scopes.ts';
import { toJson } from '../values/json-values.ts';
import { completion, withoutSecrets, withSecrets } from './answers.ts';
import { dispatch, taskServicesOf } from './run-side.ts';
import type { TaskResult, Tasks } from './tasks.ts';
import { type ClaimedTask, type ClaimRequest, claim, finish, heartbeat } from './worker-side.ts';

/** Both sides of the queues. They meet only in the store, so each may be in its own process. */
export interface TaskQueue extends Tasks {
  /** Oldest first. A task goes to one worker, once: whether it is tried again is for its run to decide. */
  claim(request: ClaimRequest): Promise<ClaimedTask[]>;
  /** That of the run whose task was claimed with this token. */
  workflowOf(token: string): Promise<string | undefined>;
  /** Renews a claim. False if the task is no longer the worker's. */
  heartbeat(token: string): Promise<boolean>;
  /** These two give `CONFLICT` if the task is answered, or has gone to someone else. A bad answer leaves the claim. */
  complete(token: string, output: Json, scores?: Json): Promise<void>;
  fail(token: string, failure: Json): Promise<void>;
}

/** It holds nothing while no call is waiting, so it needs no closing. */
export function openTaskQueue(store: Store, settings: Settings): TaskQueue {
  const services = taskServicesOf(store, settings);
  const answer = async (token: string, result: TaskResult): Promise<void> =>
    finish(services, token, await withoutSecrets(services, settings, token, result));
  return {
    dispatch: (order, signal) => dispatch(services, order, signal),
    claim: async (request) => withSecrets(services, settings, await claim(services, request)),
    workflowOf: (token) => workflowOfClaim(store.database, digest(token)),
    heartbeat: (token) => heartbeat(services, token),
    complete: async (token, output, scores) => answer(token, completion(output, scores, settings.limits)),
    fail: async (token, failure) =>
      answer(token, { type: 'failed', failure: toJson(failure, 'The failure', settings.limits) }),
  };
}
