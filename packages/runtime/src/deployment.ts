import { join } from 'node:path';
import { openDispatcher } from '@reweave/cluster';
import type { Logger } from 'pino';
import type { ChildLedger } from './actions/performer.ts';
import { clusterLeases, temporalOf } from './cluster/leases.ts';
import { Outbox } from './cluster/outbox.ts';
import { startDrivingProgramRuns } from './cluster/program-runs.ts';
import { type Loop, startLoop } from './loop.ts';
import { RecoveryBootstrapper } from './recovery/bootstrapper.ts';
import type { DriverPool } from './run/driver-pool.ts';
import { LeaseManager, type Leases } from './run/lease-manager.ts';
import type { RunHost } from './run/run-host.ts';
import type { Settings } from './settings/index.ts';
import type { Store } from './store/index.ts';
import { startExpiringClaims } from './tasks/index.ts';
import { HOUR_MS } from './timers.ts';

const SWEEP_MS = 250;
const IDLE_MS = HOUR_MS;

/**
 * A server also takes up runs that others left, and lets parked nodes out. A command wakes only the runs that it waits
 * for. With neither, the runtime is embedded in a program.
 */
export type Mode = 'serve' | 'command';

export interface Recovery {
  /** Takes up the runs whose owner died and those that are due, and gives their ids. */
  bootstrap(): Promise<string[]>;
  /** Has an embedded runtime take up runs from now on as they fall due. */
  watch(): void;
}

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

/**
 * Takes up queued runs as places come free. A server looks for any run that needs an owner, and does so all the time.
 * An embedded runtime looks for those that are due, from when it first has to do with a run that waits.
 */
function startSweeping(
  drivers: DriverPool,
  runs: RunHost,
  { mode, store, log }: TenantContext,
): ReturnType<Deployment['watch']> {
  const recovery = new RecoveryBootstrapper(drivers);
  let isWatching = mode === 'serve';
  let hasBacklog = false;
  let queuedCount = 0;
  const loop = startLoop('Recovery', log, async () => {
    const before = queuedCount;
    const dueOnly = mode !== 'serve' && before === 0;
    // A run that is queued during a sweep may come too late for it.
    if (isWatching || hasBacklog) hasBacklog = (await recovery.sweep({ dueOnly })) || queuedCount > before;
    return isWatching || hasBacklog ? SWEEP_MS : IDLE_MS;
  });
  const watch = (): void => {
    if (isWatching || mode === 'command') return;
    isWatching = true;
    loop.wake();
  };
  drivers.onWaiting = watch;
  drivers.onVacancy = () => hasBacklog && loop.wake();
  runs.onQueued = () => {
    hasBacklog = true;
    queuedCount += 1;
    loop.wake();
  };
  store.changes.subscribe(({ topic }) => topic === 'woken' && isWatching && loop.wake());
  return { recovery: { bootstrap: () => recovery.bootstrap().finally(watch), watch }, loops: [loop] };
}

export function onOneMachine(place: TenantContext): Deployment {
  const { store, settings, tenant, mode, log } = place;
  const leases = new LeaseManager(join(settings.dataDirectory, tenant, 'owners'), settings.leaseMs);
  return {
    leases,
    watch(drivers, runs) {
      const { recovery, loops } = startSweeping(drivers, runs, place);
      if (mode !== 'serve') return { recovery, loops };
      loops.push(startLoop('Clearing leases', log, () => leases.sweep().then(() => IDLE_MS)));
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
