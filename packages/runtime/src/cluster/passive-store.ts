import type { RunServices } from '../run/services.ts';
import type { Commit, Store } from '../store/index.ts';
import { unownedFence } from '../store/runs.ts';
import type { Outbox } from './outbox.ts';

/** A decision that is stored ahead of its driver's release must not depend on this process living to make that. */
function leavingDue(commit: Commit): Commit {
  if (commit.releases || commit.rows.Event.length === 0) return commit;
  return { ...commit, releases: true, run: { ...commit.run, wakeAt: Date.now() } };
}

/**
 * The store of a process that records starts and decisions and never owns a run, so that its death strands none. It
 * writes under the fence of a run that has no owner: any claim or commit that comes first refuses that write.
 */
export function passiveStore({ database, changes, ledger, journal }: Store, outbox: Outbox): RunServices['store'] {
  return {
    database,
    changes,
    ledger: {
      ...ledger,
      claim: (runId) => unownedFence(database, runId),
    },
    journal: {
      async commit(take) {
        let commit: Commit | undefined;
        const result = await journal.commit(() => (commit = leavingDue(take())));
        if (result === 'stored' && commit?.releases && commit.run.wakeAt !== null) outbox.add(commit.run);
        return result;
      },
    },
  };
}
