// When a replay is at rest, for those who wait for it.
import { isFinished } from '@reweave/engine';
import type { Runs } from '../run/runs.ts';
import type { Store } from '../store/index.ts';
import { holdersAhead } from '../store/places.ts';
import { waitingRuns } from '../store/replay-items.ts';
import { isAtRest } from '../waiting/rest.ts';
import type { ReplayJob } from './jobs.ts';

/** Whether nothing is left of a replay but what waits for a person. */
export function isSettled({ status, total, succeeded, failed, skipped, waiting }: ReplayJob): boolean {
  return succeeded + failed + skipped + waiting === total && (status !== 'RUNNING' || waiting > 0);
}

/** Whether each is unfinished and at rest, or waits for its turn behind such runs. `known` gathers those that are. */
async function allRest(store: Store, runIds: string[], known: Set<string>): Promise<boolean> {
  for (const id of runIds) {
    if (known.has(id)) continue;
    const run = await store.ledger.read(id);
    if (!run || isFinished(run.head.status)) return false;
    if (!isAtRest(run, Date.now())) {
      const holders = run.head.awaitsTurn ? await holdersAhead(store.database, id) : [];
      if (holders.length === 0 || !(await allRest(store, holders, known))) return false;
    }
    known.add(id);
  }
  return true;
}

/** Whether nothing is left of a replay but what a caller does not sit out: a person, an event or a long timer. */
export async function isReplayAtRest(store: Store, job: ReplayJob): Promise<boolean> {
  const { total, succeeded, failed, skipped, running, waiting } = job;
  if (running === waiting) return isSettled(job);
  if (succeeded + failed + skipped + running < total) return false;
  const runIds = await waitingRuns(store.database, job.id);
  return runIds.length === running - waiting && allRest(store, runIds, new Set());
}

/** Takes the replay's waiting runs on until each is at rest, for a process that looks for no due runs by itself. */
export async function driveWaitingRuns(
  { store, runs }: { store: Store; runs: Runs },
  jobId: string,
): Promise<undefined> {
  for (const id of await waitingRuns(store.database, jobId)) await runs.rested(id);
}
