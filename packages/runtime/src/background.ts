import { pruneAuditTrail } from './access/index.ts';
import type { DeadLetters } from './dead-letters/index.ts';
import { startDriftWatch } from './drift/watch.ts';
import { openNotifier } from './escalations/index.ts';
import { type Loop, startLoop } from './loop.ts';
import { driveRecalls, pruneRecalls } from './redo/index.ts';
import type { Runtime } from './runtime.ts';
import { pruneIncidents } from './store/incidents.ts';
import { startUpkeep } from './store/maintenance/index.ts';
import { pruneTasks } from './store/tasks.ts';
import { DAY_MS, HOUR_MS } from './timers.ts';
import type { Triggers } from './triggers/index.ts';

interface Duties {
  deadLetters: DeadLetters;
  triggers: Triggers;
  /** Where people reach the console, if the settings have no `publicUrl`. */
  url?: string;
}

/**
 * What is done for a tenant with nobody asking: schedules, notifications, replays, recalls, the watch for drift, snapshots and
 * retention. A server does it, and an embedded runtime may. Any number of processes can at once. The runtime must be in
 * the mode `serve`, in which it also takes up other processes' runs.
 */
export async function startBackgroundWork(
  runtime: Runtime,
  { deadLetters, triggers, url }: Duties,
): Promise<Pick<Loop, 'close'>> {
  const { store, settings, log } = runtime;
  const notifier = await openNotifier(runtime, url);
  const pruning = startLoop('Pruning', log, async () => {
    await pruneTasks(store, Date.now() - DAY_MS);
    await pruneAuditTrail(store, Date.now() - settings.retentionMs);
    await pruneIncidents(store);
    await pruneRecalls(store);
    return HOUR_MS;
  });
  deadLetters.start();
  const duties = [
    deadLetters,
    triggers.start(),
    notifier.start(),
    startUpkeep(runtime),
    driveRecalls(runtime),
    startDriftWatch(store, log),
    pruning,
  ];
  return { close: async () => void (await Promise.all(duties.map((duty) => duty.close()))) };
}
