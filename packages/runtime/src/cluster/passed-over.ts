// Temporal hands runs out in the order in which they came, and only to a free slot. So a worker also looks for itself,
// and gives each workflow that is kept waiting its reserve.
import type { Dispatcher } from '@reweave/cluster';
import type { Logger } from 'pino';
import { type Loop, startLoop } from '../loop.ts';
import { dueOfEach } from '../recovery/due.ts';
import type { DriverPool } from '../run/driver-pool.ts';
import type { RunToAdopt } from '../store/due-runs.ts';
import { isUnavailable } from '../store/index.ts';
import type { TenantWorkers } from './tenant-workers.ts';

const LOOK_MS = 250;
/** Temporal places a run well within this, unless others are in its way. */
const OVERDUE_MS = 1000;

interface Options {
  workers: TenantWorkers;
  dispatcher: Dispatcher;
  slots: number;
  log: Logger;
}

export function startTakingPassedOver({ workers, dispatcher, slots, log }: Options): Loop {
  /** How many runs it drives besides those in the slots. */
  let taken = 0;
  let placedBefore = 0;
  let hasBacklog = false;

  const take = async (tenant: string, drivers: DriverPool, run: RunToAdopt): Promise<void> => {
    // Temporal still has to know of the run, so that it outlives this worker.
    await dispatcher.wake({ tenant, runId: run.id }, run.workflow);
    if (drivers.isClosing || !(await drivers.adopt(run))) return;
    taken += 1;
    void Promise.resolve(drivers.driverOf(run.id)?.ended).then(() => {
      taken -= 1;
      loop.wake();
    });
  };

  const look = async (): Promise<void> => {
    const isFull = workers.driving >= slots;
    const isIdle = !isFull && !hasBacklog && workers.placed === placedBefore;
    placedBefore = workers.placed;
    if (isIdle) return;
    const pools = await workers.pools({ ofAllTenants: isFull || hasBacklog });
    hasBacklog = false;
    for (const [tenant, drivers] of pools) {
      const time = drivers.services.clock.now() - OVERDUE_MS;
      const reserveFor = (workflow: string): number => drivers.shares.reserveFor(workflow);
      const { runs, hasMore } = await dueOfEach(drivers, { now: time, undisturbed: time }, reserveFor);
      hasBacklog ||= hasMore || runs.length > 0;
      const first = drivers.shares.inTurn(runs).slice(0, slots - taken);
      // A run that cannot be taken up here is reported when Temporal places it.
      await Promise.allSettled(first.map((run) => take(tenant, drivers, run)));
    }
  };

  const loop = startLoop('Taking up runs that were passed over', log, async () => {
    // The worker reports an outage once, by itself.
    await look().catch((error) => isUnavailable(error) || Promise.reject(error));
    return LOOK_MS;
  });
  return loop;
}
