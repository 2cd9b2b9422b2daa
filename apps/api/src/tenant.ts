import { EventEmitter } from 'node:events';
import {
  type Catalog,
  type DeadLetters,
  HOUR_MS,
  type Loop,
  onExpiry,
  openDeadLetters,
  openRuntime,
  openTriggers,
  type Runtime,
  startBackgroundWork,
  startLoop,
  type Triggers,
  type Viewer,
} from '@reweave/runtime';
import type { Logger } from 'pino';
import type { Project } from './context.ts';
import { createFeeds, type Feeds } from './live/feeds.ts';
import { createLoaders, type Loaders } from './loaders/index.ts';
import { pruneTallies, tallyRuns } from './statistics/tally.ts';
import type { Tracer } from './tracing/tracer.ts';

const TALLY_MS = 1000;
/** Between two batches of a backlog, so that runs and requests get their turn. */
const BACKLOG_PAUSE_MS = 10;

/** What a tenant's resolvers work with, in a server or in a command. */
export interface TenantServices {
  runtime: Runtime;
  deadLetters: DeadLetters;
  triggers: Triggers;
  loaders: Loaders;
  feeds: Feeds;
}

/** A tenant that a server runs. */
export interface Tenant extends TenantServices {
  /** Calls back when the viewer's token or session may have ended or changed. Returns a function that stops this. */
  onTokenChange(viewer: Viewer, listener: () => void): () => void;
  close(): Promise<void>;
}

export interface Host extends Project {
  log: Logger;
  url: string;
  tracer?: Tracer;
}

export function openTenantServices(runtime: Runtime, catalog: Catalog): TenantServices {
  const loaders = createLoaders(runtime.store);
  return {
    runtime,
    deadLetters: openDeadLetters(runtime, catalog),
    triggers: openTriggers(runtime, catalog),
    loaders,
    feeds: createFeeds(runtime, loaders),
  };
}

function startTallying({ store, log }: Runtime, { tracer }: Host): Loop[] {
  const tallying = startLoop('Tallying runs', log, async () => {
    const { ended, more } = await tallyRuns(store);
    // Only one server tallies a run's end, so tracing it here exports it once.
    if (ended.length > 0) await tracer?.trace(store, ended);
    return more ? BACKLOG_PAUSE_MS : TALLY_MS;
  });
  const pruning = startLoop('Pruning tallies', log, () => pruneTallies(store).then(() => HOUR_MS));
  return [tallying, pruning];
}

/** Opens a tenant's runtime, with all that a server does for it in the background. */
export async function openTenant(host: Host, name: string): Promise<Tenant> {
  const runtime = await openRuntime({ settings: host.settings, tenant: name, log: host.log, mode: 'serve' });
  const services = openTenantServices(runtime, host.catalog);
  const { deadLetters, triggers } = services;
  const work = await startBackgroundWork(runtime, { deadLetters, triggers, url: host.url }).catch(async (error) => {
    await runtime.close();
    throw error;
  });
  const background = [work, ...startTallying(runtime, host)];

  const tokens = new EventEmitter().setMaxListeners(0);
  runtime.store.changes.subscribe(({ topic, id }) => topic === 'token' && tokens.emit(id));
  return {
    ...services,
    onTokenChange(viewer, listener) {
      tokens.on(viewer.id, listener);
      const stopWaiting = onExpiry(viewer, listener);
      return () => {
        tokens.off(viewer.id, listener);
        stopWaiting();
      };
    },
    async close() {
      await Promise.all(background.map((loop) => loop.close()));
      await runtime.close();
    },
  };
}
