import { EventEmitter } from 'node:events';
import {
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
const BREATH_MS = 10;

export interface Tenant {
  runtime: Runtime;
  deadLetters: DeadLetters;
  triggers: Triggers;
  loaders: Loaders;
  feeds: Feeds;
  /** Calls back when the viewer's token or session may have ended or changed. Returns a function that stops this. */
  onTokenChange(viewer: Viewer, listener: () => void): () => void;
  close(): Promise<void>;
}

export interface Host extends Project {
  log: Logger;
  url: string;
  tracer?: Tracer;
}

function keepBooks({ store, log }: Runtime, { tracer }: Host): Loop[] {
  const tallying = startLoop('Tallying runs', log, async () => {
    const { ended, more } = await tallyRuns(store);
    // One server hears of a run's end, once, which makes this the moment to trace it.
    if (ended.length > 0) await tracer?.trace(store, ended);
    return more ? BREATH_MS : TALLY_MS;
  });
  const pruning = startLoop('Pruning tallies', log, () => pruneTallies(store).then(() => HOUR_MS));
  return [tallying, pruning];
}

/** Opens a tenant's runtime, with all that a server does for it in the background. */
export async function openTenant(host: Host, name: string): Promise<Tenant> {
  const runtime = await openRuntime({ settings: host.settings, tenant: name, log: host.log, mode: 'serve' });
  const [deadLetters, triggers] = [openDeadLetters(runtime, host.catalog), openTriggers(runtime, host.catalog)];
  const work = await startBackgroundWork(runtime, { deadLetters, triggers, url: host.url }).catch(async (error) => {
    await runtime.close();
    throw error;
  });
  const background = [work, ...keepBooks(runtime, host)];

  const tokens = new EventEmitter().setMaxListeners(0);
  runtime.store.changes.subscribe(({ topic, id }) => topic === 'token' && tokens.emit(id));
  const loaders = createLoaders(runtime.store);
  return {
    runtime,
    deadLetters,
    triggers,
    loaders,
    feeds: createFeeds(runtime, loaders),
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
