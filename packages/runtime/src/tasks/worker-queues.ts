import type { Store } from '../store/index.ts';
import { countTasks, lastPolls } from '../store/tasks.ts';

/** The longest that one claim may wait for a task. */
export const MAX_POLL_MS = 60_000;

export interface WorkerQueueReport {
  name: string;
  queued: number;
  claimed: number;
  oldestQueuedAt?: number;
  lastPollAt?: number;
  lastPolledBy?: string;
  /** It has tasks, and no worker is polling it or busy on it. */
  unattended: boolean;
}

/** Every queue that has tasks or has been polled, by name. */
export async function listWorkerQueues(store: Store): Promise<WorkerQueueReport[]> {
  const now = Date.now();
  const polls = new Map((await lastPolls(store)).map((poll) => [poll.name, poll]));
  const groups = await countTasks(store);
  const names = new Set([...polls.keys(), ...groups.map(({ queue }) => queue)]);
  return [...names].sort().map((name) => {
    const [queued, claimed] = ['QUEUED', 'CLAIMED'].map((status) =>
      groups.find((group) => group.queue === name && group.status === status),
    );
    const { lastPollAt, lastPolledBy } = polls.get(name) ?? {};
    return {
      name,
      queued: queued?.count ?? 0,
      claimed: claimed?.count ?? 0,
      oldestQueuedAt: queued?.oldestQueuedAt,
      lastPollAt,
      lastPolledBy,
      unattended: queued !== undefined && !claimed && (lastPollAt ?? 0) < now - MAX_POLL_MS,
    };
  });
}
