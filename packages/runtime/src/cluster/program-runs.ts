import { type Loop, startLoop } from '../loop.ts';
import type { DriverPool } from '../run/driver-pool.ts';
import { dueProgramRuns, stillProgramRuns } from '../store/due-runs.ts';
import { RunActivity } from './run-activity.ts';

const SWEEP_MS = 250;

/**
 * Drives the runs whose plain functions this process has, which a cluster's workers leave alone. Temporal does not know
 * of such an owner, so another instance of the program learns of its death by calling it for a whole lease.
 */
export function startDrivingProgramRuns(drivers: DriverPool): Loop {
  const { store, settings, clock, log } = drivers.services;
  const activity = new RunActivity(drivers, settings.leaseMs);
  const driven = new Set<string>();
  const drive = async (runId: string): Promise<void> => {
    driven.add(runId);
    try {
      await activity.drive(runId);
      driven.delete(runId);
    } catch (error) {
      if (!drivers.isClosing) log.error({ runId, err: error }, 'The run could not be taken up.');
      setTimeout(() => driven.delete(runId), settings.leaseMs).unref();
    }
  };
  return startLoop('Taking up runs with functions', log, async () => {
    const { programs, unfit, shares } = drivers;
    await drivers.pruneUnfit();
    const now = clock.now();
    const runs = await stillProgramRuns(store.database, programs, now - settings.leaseMs);
    for (const workflow of programs) {
      const room = drivers.roomFor(workflow);
      if (room > 0)
        runs.push(...(await dueProgramRuns(store.database, workflow, now, room + driven.size + unfit.size)));
    }
    // A run has its place only once it has been looked at, so the places are counted out beforehand.
    const wanted = runs.filter(({ id }) => !driven.has(id) && !unfit.has(id));
    for (const { id } of shares.admissible(wanted)) void drive(id);
    return SWEEP_MS;
  });
}
