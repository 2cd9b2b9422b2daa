import { setTimeout as sleep } from 'node:timers/promises';
import { openDispatcher, type Poller, requireWorkerPackages, startPoller } from '@reweave/cluster';
import type { Logger } from 'pino';
import { startLoop } from '../loop.ts';
import type { Settings } from '../settings/index.ts';
import { listTenants } from '../store/index.ts';
import { temporalOf } from './leases.ts';
import { Outage } from './outage.ts';
import { startTakingPassedOver } from './passed-over.ts';
import { TenantWorkers } from './tenant-workers.ts';

const CHECK_MS = 1000;
const RECHECK_MS = 5000;
/** Once its runs are handed over in the database, Temporal would find that out by itself. */
const FAREWELL_MS = 5000;

export interface ClusterWorker {
  /** Resolves once it takes runs, which is when both services answer. */
  ready: Promise<void>;
  /** Takes no more runs, and hands over those that it has. */
  close(): Promise<void>;
}

/** Runs every tenant's runs, as Temporal places them. It outlasts either service being away, at its start too. */
export async function startWorker(settings: Settings, log: Logger): Promise<ClusterWorker> {
  const target = temporalOf(settings);
  requireWorkerPackages();
  const dispatcher = await openDispatcher(target);
  const workers = new TenantWorkers(settings, log);
  const [temporal, database] = [new Outage('Temporal', log), new Outage('PostgreSQL', log)];
  let poller: Poller | undefined;
  let onReady = (): void => {};
  const ready = new Promise<void>((resolve) => {
    onReady = resolve;
  });
  const poll = (): Poller => {
    const started = startPoller({
      target,
      slots: settings.limits.activeRuns,
      drive: (run) => workers.drive(run),
      warn: (message) => log.warn(`Temporal's worker says: ${message}`),
    });
    void started.ready.then(onReady);
    void started.ended.then(() => {
      poller = undefined;
    });
    return started;
  };
  const watching = startLoop('Watching the services', log, async (signal) => {
    const answers = await Promise.all([temporal.watch(dispatcher.check()), database.watch(listTenants(settings))]);
    if (answers.includes(false) || signal.aborted) return CHECK_MS;
    poller ??= poll();
    return RECHECK_MS;
  });
  const taking = startTakingPassedOver({ workers, dispatcher, slots: settings.limits.activeRuns, log });
  return {
    ready,
    async close() {
      poller?.stop();
      await Promise.all([watching.close(), taking.close(), workers.close()]);
      await Promise.race([poller?.ended, sleep(FAREWELL_MS, undefined, { ref: false })]);
      await dispatcher.close();
    },
  };
}
