// Redoes the runs of decided recalls at their rate. Any number of processes may: each turn is a compare-and-set.
import { type InputOf, parseJson } from '@reweave/engine';
import { type Loop, startLoop } from '../loop.ts';
import type { Row } from '../store/index.ts';
import { changeRecall, nextFlaggedRun, openFlagsOf, recallsToDrive } from '../store/recalls.ts';
import { flagTargets, noteRefusal } from './recall.ts';
import type { RedoServices } from './services.ts';

const IDLE_MS = 1000;

/** Gives the time until the recall next needs a look. */
async function takeTurn({ store, runs }: RedoServices, row: Row.Recall): Promise<number> {
  const { id, status, nextAt, lastRunId } = row;
  const unchanged = { id, status, nextAt, lastRunId };
  const runId = await nextFlaggedRun(store.database, id, lastRunId);
  if (runId === undefined) {
    await changeRecall(store, unchanged, { status: 'REDONE', request: null });
    return IDLE_MS;
  }
  const now = Date.now();
  const intervalMs = 1000 / (row.perSecond ?? 1);
  // Further ahead than one turn, and a little for another machine's clock, means that the clock was set back.
  if (nextAt > now && nextAt <= now + intervalMs + IDLE_MS) return nextAt - now;
  // A process that dies between this and the request leaves that one run flagged, for the next decision.
  if (!(await changeRecall(store, unchanged, { nextAt: now + intervalMs, lastRunId: runId }))) return 0;
  const escalationIds = await openFlagsOf(store, id, runId);
  await runs
    .request(runId, { ...parseJson<InputOf<'redo'>>(row.request ?? ''), escalationIds })
    .catch((error) => noteRefusal(store, id, runId, error));
  return 0;
}

/** With `only`, it leaves every other recall alone. */
export function driveRecalls(services: RedoServices, only?: string): Loop {
  const { store, settings, log } = services;
  return startLoop('Recalling', log, async (signal) => {
    let delayMs = IDLE_MS;
    for (const row of await recallsToDrive(store, Date.now() - settings.leaseMs)) {
      const { id, status, nextAt } = row;
      if (signal.aborted || id !== (only ?? id)) continue;
      if (status === 'REDOING') delayMs = Math.min(delayMs, await takeTurn(services, row));
      else if (await changeRecall(store, { id, status, nextAt }, { nextAt: Date.now() }))
        await flagTargets(services, row);
    }
    return delayMs;
  });
}
