import type { Logger } from 'pino';
import { HeartbeatMonitor } from '../heartbeat-monitor.ts';
import { type Loop, startLoop } from '../loop.ts';
import type { Settings } from '../settings/settings.ts';
import type { Store } from '../store/index.ts';
import { claimedTasks } from '../store/tasks.ts';
import { endTask } from './end-task.ts';
import { taskServicesOf } from './run-side.ts';

const LOOKS_PER_CLAIM = 30;

/**
 * Ends the claims of workers that have fallen silent. Only servers do this, and each counts only the time for which it
 * has been watching: while no server is up, no worker can be heard.
 */
export function startExpiringClaims(store: Store, settings: Settings, log: Logger): Loop {
  const services = taskServicesOf(store, settings);
  const { claimMs } = services;
  const heartbeats = new HeartbeatMonitor();
  return startLoop('Watching claims', log, async () => {
    const claims = await claimedTasks(store.database);
    // On a full disk heartbeats are refused, which is no silence of the workers'.
    const watched = claims.length > 0 && (await store.isWritable()) ? claims : [];
    heartbeats.keepOnly(watched.map(({ id }) => id));
    for (const { id, expiresAt } of watched) {
      if (heartbeats.hasLasted(id, expiresAt, claimMs))
        await endTask(services, { id, status: 'CLAIMED', expiresAt }, { type: 'expired' });
    }
    return claimMs / LOOKS_PER_CLAIM;
  });
}
