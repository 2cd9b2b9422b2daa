import { join } from 'node:path';
import { openDispatcher } from '@reweave/cluster';
import type { Logger } from 'pino';
import type { ChildLedger } from './actions/performer.ts';
import { clusterLeases, temporalOf } from './cluster/leases.ts';
import { Outbox } from './cluster/outbox.ts';
import { type Loop, startLoop } from './loop.ts';
import { RecoveryBootstrapper } from './recovery/bootstrapper.ts';
import type { Fleet } from './run/fleet.ts';
import { LeaseManager, type Leases } from './run/lease-manager.ts';
import type { RunHost } from './run/run-host.ts';
import type { Settings } from './settings/index.ts';
import type { Store } from './store/index.ts';
import { startExpiringClaims } from './tasks/index.ts';

const SWEEP_MS = 250;
const IDLE_MS = 3_600_000;

export interface Place {
  store: Store;
  settings: Settings;
  tenant: string;
  log: Logger;
  mode?: 'serve';
}

/** Where a process stands among the others that share its store. */
export interface Standing {
  leases: Leases & ChildLedger;
  /** A process that has one leaves all work to a cluster's workers. */
  outbox?: Outbox;
  /** Starts what looks for runs that need an owner. */
  watch(fleet: Fleet, runs: RunHost): { recovery: Pick<RecoveryBootstrapper, 'bootstrap'>; loops: Loop[] };
  close(): Promise<void>;
}

/** Takes up queued runs as places come free. A server looks for any run that needs an owner, and does so all the time. */
function startSweeping(fleet: Fleet, runs: RunHost, recovery: RecoveryBootstrapper, isServer: boolean): Loop {
  let hasBacklog = false;
  let queuedCount = 0;
  const loop = startLoop('Recovery', fleet.services.log, async () => {
    const before = queuedCount;
    // A run that is queued during a sweep may come too late for it.
    if (isServer || hasBacklog) hasBacklog = (await recovery.sweep()) || queuedCount > before;
    return isServer || hasBacklog ? SWEEP_MS : IDLE_MS;
  });
  fleet.onVacancy = () => hasBacklog && loop.wake();
  runs.onQueued = () => {
    hasBacklog = true;
    queuedCount += 1;
    loop.wake();
  };
  return loop;
}

export function onOneMachine({ store, settings, tenant, mode, log }: Place): Standing {
  const leases = new LeaseManager(join(settings.dataDirectory, tenant, 'owners'), settings.leaseMs);
  return {
    leases,
    watch(fleet, runs) {
      const recovery = new RecoveryBootstrapper(fleet);
      const loops = [startSweeping(fleet, runs, recovery, mode === 'serve')];
      if (mode) loops.push(startLoop('Clearing leases', log, () => leases.sweep().then(() => IDLE_MS)));
      if (mode) loops.push(startExpiringClaims(store, settings, log));
      return { recovery, loops };
    },
    close: () => leases.close(),
  };
}

export async function inCluster({ store, settings, mode, log }: Place): Promise<Standing> {
  const outbox = new Outbox(store, await openDispatcher(temporalOf(settings)), log);
  return {
    leases: clusterLeases(),
    outbox,
    watch: () => ({
      recovery: { bootstrap: () => outbox.remind(0) },
      loops: mode === 'serve' ? [outbox.startReminding(), startExpiringClaims(store, settings, log)] : [],
    }),
    close: () => outbox.close(),
  };
}

/** Temporal brings it its runs. */
export function asWorker(): Standing {
  const watch: Standing['watch'] = () => ({ recovery: { bootstrap: async () => [] }, loops: [] });
  return { leases: clusterLeases(), watch, close: async () => {} };
}
