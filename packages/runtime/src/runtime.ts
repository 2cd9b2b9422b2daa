import { join } from 'node:path';
import { type Logger, pino } from 'pino';
import { type CallContext, createPerformer } from './actions/index.ts';
import { type Breakers, openBreakers } from './breakers/index.ts';
import { createModels } from './providers/index.ts';
import { RecoveryBootstrapper } from './recovery/bootstrapper.ts';
import { ParkedNodes } from './recovery/parked.ts';
import { SYSTEM_CLOCK } from './run/clock.ts';
import { Fleet } from './run/fleet.ts';
import { LeaseManager } from './run/lease-manager.ts';
import { RunHost } from './run/run-host.ts';
import type { Runs } from './run/runs.ts';
import type { Settings } from './settings/index.ts';
import { openStore, type Store } from './store/index.ts';
import { type Loop, startLoop } from './store/loop.ts';
import { openTaskQueue, type TaskQueue } from './tasks/index.ts';

const SWEEP_MS = 250;
const IDLE_MS = 3_600_000;

export interface RuntimeOptions {
  settings: Settings;
  tenant: string;
  /** Warnings and errors go to stderr if there is none. */
  log?: Logger;
  /** A server also takes up runs that others left, acts on deadlines, and lets parked nodes out. */
  mode?: 'serve';
}

/** One tenant's runs, and all that they need. */
export interface Runtime {
  tenant: string;
  settings: Settings;
  log: Logger;
  store: Store;
  breakers: Breakers;
  tasks: TaskQueue;
  runs: Runs;
  /** The undos that `{ named: … }` refers to. */
  undos: Map<string, (context: CallContext) => unknown>;
  recovery: { bootstrap(): Promise<string[]> };
  /** Drains: work in flight ends or is handed over, and nothing is aborted. */
  close(): Promise<void>;
}

/** Takes up queued runs as places come free. A server looks for any run that needs an owner, and does so all the time. */
function startSweeping(fleet: Fleet, runs: RunHost, recovery: RecoveryBootstrapper, isServer: boolean): Loop {
  let hasBacklog = false;
  const loop = startLoop('Recovery', fleet.services.log, async () => {
    if (isServer || hasBacklog) hasBacklog = await recovery.sweep();
    return isServer || hasBacklog ? SWEEP_MS : IDLE_MS;
  });
  fleet.onVacancy = () => hasBacklog && loop.wake();
  runs.onQueued = () => {
    hasBacklog = true;
    loop.wake();
  };
  return loop;
}

async function assemble(store: Store, { settings, tenant, mode, ...options }: RuntimeOptions): Promise<Runtime> {
  const log = (options.log ?? pino({ level: 'warn' }, process.stderr)).child({ tenant });
  const breakers = await openBreakers(store, settings);
  const leases = new LeaseManager(join(settings.dataDirectory, tenant, 'owners'), settings.leaseMs);
  const tasks = openTaskQueue(store, settings);
  const undos: Runtime['undos'] = new Map();
  const performer = createPerformer({
    settings,
    models: createModels(settings, breakers),
    tasks,
    children: leases,
    undos,
  });
  const services = { store, performer, breakers, clock: SYSTEM_CLOCK, log };
  const fleet = new Fleet(services, leases, { capacity: settings.limits.activeRuns });
  const runs = new RunHost(fleet, settings);
  const recovery = new RecoveryBootstrapper(fleet);
  const loops = [startSweeping(fleet, runs, recovery, mode === 'serve')];
  if (mode === 'serve') {
    const parked = new ParkedNodes(services, runs, settings.breaker.cooldownMs);
    loops.push(startLoop('Probing', log, () => parked.release().then(() => SWEEP_MS)));
    loops.push(startLoop('Clearing leases', log, () => leases.sweep().then(() => IDLE_MS)));
  }
  const close = async (): Promise<void> => {
    await Promise.all([...loops.map((loop) => loop.close()), fleet.close()]);
    await fleet.close();
    await Promise.all([breakers.close(), leases.close()]);
    await store.close();
  };
  let closing: Promise<void> | undefined;
  return { tenant, settings, log, store, breakers, tasks, runs, undos, recovery, close: () => (closing ??= close()) };
}

export async function openRuntime(options: RuntimeOptions): Promise<Runtime> {
  const store = await openStore(options.settings, options.tenant);
  return assemble(store, options).catch(async (error) => {
    await store.close();
    throw error;
  });
}
