import { join } from 'node:path';
import { openDispatcher } from '@reweave/cluster';
import type { Logger } from 'pino';
import type { ChildLedger } from './actions/performer.ts';
import { clusterLeases, temporalOf } from './cluster/leases.ts';
import { Outbox } from './cluster/outbox.ts';
import { startDrivingProgramRuns } from './cluster/program-runs.ts';
import { type Loop, startLoop } from './loop.ts';
import { type Recovery, startSweeping } from './recovery/sweeping.ts';
import type { DriverPool } from './run/driver-pool.ts';
import { LeaseManager, type Leases } from './run/lease-manager.ts';
import type { RunHost } from './run/run-host.ts';
import type { Settings } from './settings/index.ts';
import type { Store } from './store/index.ts';
import { startExpiringClaims } from './tasks/index.ts';
import { HOUR_MS } from './timers.ts';

/**
 * A server also takes up runs that others left, and lets parked nodes out. A command wakes only the runs that it waits
 * for. With neither, the runtime is embedded in a program.
 */
export type Mode = 'serve' | 'command';

export interface TenantContext {
  store: Store;
  settings: Settings;
  tenant: string;
  log: Logger;
  mode?: Mode;
}

/** How a process shares its store with others: on one machine, in a cluster, or as a cluster's worker. */
export interface Deployment {
  leases: Leases & ChildLedger;
  /** A process that has one leaves all work to a cluster's workers. */
  outbox?: Outbox;
  /** Starts what looks for runs that need an owner. */
  watch(drivers: DriverPool, runs: RunHost): { recovery: Recovery; loops: Loop[] };
  close(): Promise<void>;
}

export function onOneMachine({ store, settings, tenant, mode, log }: TenantContext): Deployment {
  const leases = new LeaseManager(join(settings.dataDirectory, tenant, 'owners'), settings.leaseMs);
  return {
    leases,
    watch(drivers, runs) {
      const { recovery, loops } = startSweeping(drivers, runs, mode);
      if (mode !== 'serve') return { recovery, loops };
      loops.push(startLoop('Clearing leases', log, () => leases.sweep().then(() => HOUR_MS)));
      loops.push(startExpiringClaims(store, settings, log));
      return { recovery, loops };
    },
    close: () => leases.close(),
  };
}

export async function inCluster({ store, settings, mode, log }: TenantContext): Promise<Deployment> {
  const outbox = new Outbox(store, await openDispatcher(temporalOf(settings)), log);
  return {
    leases: clusterLeases(),
    outbox,
    watch: () => ({
      recovery: { bootstrap: () => outbox.remind(0), watch() {} },
      loops: mode === 'serve' ? [outbox.startReminding(), startExpiringClaims(store, settings, log)] : [],
    }),
    close: () => outbox.close(),
  };
}

/** A program that embeds Reweave is, in a cluster, the worker for the runs whose plain functions it has. */
export function asProgram(): Deployment {
  const worker = asWorker();
  const watch: Deployment['watch'] = (drivers, runs) => ({
    ...worker.watch(drivers, runs),
    loops: [startDrivingProgramRuns(drivers)],
  });
  return { ...worker, watch };
}

/** Temporal brings it its runs. */
export function asWorker(): Deployment {
  const watch: Deployment['watch'] = () => ({ recovery: { bootstrap: async () => [], watch() {} }, loops: [] });
  return { leases: clusterLeases(), watch, close: async () => {} };
}
