import { type Logger, pino } from 'pino';
import { type CallContext, CallThreads, createPerformer, type GivenFunctions, LiveTexts } from './actions/index.ts';
import { type Breakers, openBreakers } from './breakers/index.ts';
import { rollCallMs } from './cluster/leases.ts';
import { passiveStore } from './cluster/passive-store.ts';
import { RunActivity } from './cluster/run-activity.ts';
import {
  asProgram,
  asWorker,
  type Deployment,
  inCluster,
  type Mode,
  onOneMachine,
  type TenantContext,
} from './deployment.ts';
import { McpServers } from './mcp/index.ts';
import { createModels } from './providers/index.ts';
import { Pacer } from './rates/pacer.ts';
import { PacedRoutes } from './rates/routes.ts';
import { startProbing } from './recovery/probing.ts';
import type { Recovery } from './recovery/sweeping.ts';
import { SYSTEM_CLOCK } from './run/clock.ts';
import { DriverPool } from './run/driver-pool.ts';
import { RunHost } from './run/run-host.ts';
import type { Runs } from './run/runs.ts';
import type { Settings } from './settings/index.ts';
import { Files, openStore, type Store } from './store/index.ts';
import { paceTable } from './store/learned-paces.ts';
import { openTaskQueue, type TaskQueue } from './tasks/index.ts';

export interface RuntimeOptions {
  settings: Settings;
  tenant: string;
  /** Warnings and errors go to stderr if there is none. */
  log?: Logger;
  mode?: Mode;
  /** Named undos that are there before any run is taken up. */
  undos?: Runtime['undos'];
  /** The plain functions of a program's workflows. More may be added later. */
  functions?: GivenFunctions;
}

/** One tenant's runs, and all that they need. */
export interface Runtime {
  tenant: string;
  settings: Settings;
  log: Logger;
  store: Store;
  files: Files;
  /** What models are writing for the runs that this process drives. */
  texts: LiveTexts;
  breakers: Breakers;
  tasks: TaskQueue;
  runs: Runs;
  /** The undos that `{ named: … }` refers to. */
  undos: Map<string, (context: CallContext) => unknown>;
  recovery: Recovery;
  /** Drains: work in flight ends or is handed over, and nothing is aborted. */
  close(): Promise<void>;
}

async function assemble(
  { store, settings, tenant, mode, log }: TenantContext,
  deployment: Deployment,
  { undos = new Map(), functions }: RuntimeOptions,
): Promise<[Runtime, DriverPool]> {
  const { leases, outbox } = deployment;
  const breakers = await openBreakers(store, settings);
  const tasks = openTaskQueue(store, settings);
  const files = new Files(store.database, settings.limits);
  const pacer = new Pacer(store.database, SYSTEM_CLOCK);
  const routes = new PacedRoutes(paceTable(store.database), SYSTEM_CLOCK, settings);
  const models = createModels(settings, breakers, { pacer, routes });
  const texts = new LiveTexts();
  const threads = new CallThreads((description) => log.error(description));
  const mcp = new McpServers(settings, leases);
  const performer = createPerformer({
    settings,
    files,
    models,
    routes,
    texts,
    mcp,
    tasks,
    threads,
    children: leases,
    undos,
    functions,
  });
  const written = outbox ? passiveStore(store, outbox) : store;
  const services = {
    store: written,
    settings,
    performer,
    functions,
    breakers,
    pacer,
    routes,
    clock: SYSTEM_CLOCK,
    log,
  };
  const drivers = new DriverPool(services, leases, {
    capacity: settings.limits.activeRuns,
    passive: outbox !== undefined,
  });
  const runs = new RunHost(drivers, settings);
  const { recovery, loops } = deployment.watch(drivers, runs);
  // A cluster's worker leaves that to the server, or to the command that waits for the run.
  if (outbox || !settings.temporal) loops.push(startProbing(drivers, runs, settings.breaker.cooldownMs, mode));
  const drain = async (): Promise<void> => {
    await Promise.all([...loops.map((loop) => loop.close()), drivers.close()]);
    // A loop's last pass may have taken up another run.
    await drivers.close();
    threads.close();
    await Promise.all([mcp.close(), breakers.close(), deployment.close()]);
    await store.close();
  };
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= drain());
  return [{ tenant, settings, log, store, files, texts, breakers, tasks, runs, undos, recovery, close }, drivers];
}

async function open(
  options: RuntimeOptions,
  deploy: (context: TenantContext) => Deployment | Promise<Deployment>,
): Promise<[Runtime, DriverPool]> {
  const store = await openStore(options.settings, options.tenant);
  const log = (options.log ?? pino({ level: 'warn' }, process.stderr)).child({ tenant: options.tenant });
  const context = { ...options, store, log };
  let deployment: Deployment | undefined;
  try {
    deployment = await deploy(context);
    return await assemble(context, deployment, options);
  } catch (error) {
    await deployment?.close();
    await store.close();
    throw error;
  }
}

/** With `temporal` in the settings it stores starts and decisions, and the cluster's workers do the work. */
export async function openRuntime(options: RuntimeOptions): Promise<Runtime> {
  const [runtime] = await open(options, options.settings.temporal ? inCluster : onOneMachine);
  return runtime;
}

/** In a cluster, drives the runs whose plain functions are among those given. No worker can. */
export async function openProgramWorker(options: Omit<RuntimeOptions, 'mode'>): Promise<Pick<Runtime, 'close'>> {
  const [runtime] = await open(options, asProgram);
  return runtime;
}

/** One tenant's runtime in a cluster's worker. */
export interface TenantWorker extends Pick<RunActivity, 'drive'>, Pick<Runtime, 'close'> {
  drivers: DriverPool;
}

export async function openTenantWorker(options: Omit<RuntimeOptions, 'mode'>): Promise<TenantWorker> {
  const [{ close }, drivers] = await open(options, asWorker);
  const activity = new RunActivity(drivers, rollCallMs(options.settings));
  return { drive: (runId) => activity.drive(runId), close, drivers };
}
