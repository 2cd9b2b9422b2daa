import type { Json, Scores } from '@reweave/engine';
import type { Settings } from '../settings/settings.ts';
import type { Store } from '../store/index.ts';
import { Doorbell } from './doorbell.ts';
import { type Desk, dispatch } from './run-side.ts';
import type { Tasks } from './tasks.ts';
import { type ClaimedTask, type ClaimRequest, claim, finish, heartbeat } from './worker-side.ts';

const LEASES_PER_CLAIM = 3;

/** Both sides of the queues. They meet only in the store, so each may be in its own process. */
export interface TaskQueue extends Tasks {
  /** Oldest first. A task goes to one worker, once: whether it is tried again is for its run to decide. */
  claim(request: ClaimRequest): Promise<ClaimedTask[]>;
  /** Renews a claim. False if the task is no longer the worker's. */
  heartbeat(token: string): Promise<boolean>;
  /** These two refuse a late or repeated answer with `CONFLICT`. */
  complete(token: string, output: Json, scores?: Scores): Promise<void>;
  fail(token: string, failure: Json): Promise<void>;
}

/** It holds nothing while no call is waiting, so it needs no closing. */
export function openTaskQueue({ db, changes }: Store, settings: Settings): TaskQueue {
  const desk: Desk = { db, doorbell: new Doorbell(changes), claimMs: settings.leaseMs * LEASES_PER_CLAIM };
  return {
    dispatch: (order, signal) => dispatch(desk, order, signal),
    claim: (request) => claim(desk, request),
    heartbeat: (token) => heartbeat(desk, token),
    complete: (token, output, scores) => finish(desk, token, { type: 'completed', output, scores }),
    fail: (token, failure) => finish(desk, token, { type: 'failed', failure }),
  };
}
