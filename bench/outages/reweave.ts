import { mkdtemp, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isFinished, RUN_STATUSES } from '../../packages/engine/src/index.ts';
import { loadSettings, openNotifier, openRuntime, parseWorkflow } from '../../packages/runtime/src/index.ts';
import { CLIENTS } from '../../packages/runtime/src/providers/sdk/clients.ts';
import { ParkedNodes } from '../../packages/runtime/src/recovery/parked.ts';
import { SYSTEM_CLOCK } from '../../packages/runtime/src/run/clock.ts';
import type { RunServices } from '../../packages/runtime/src/run/services.ts';
import { chance } from '../healing/chance.ts';
import { PAGER, urlOf } from './network.ts';
import type { Policy } from './policy.ts';
import { swap } from './virtual-time.ts';

const WORKFLOW = { nodes: { ask: { llm: { prompt: '{{ input.name }}' } } } };
const LIVE = RUN_STATUSES.filter((status) => !isFinished(status)).map((status) => `'${status}'`);
const UNFINISHED = `SELECT 1 FROM "Run" WHERE "status" IN (${LIVE}) LIMIT 1`;

// The runtime sends with undici's `fetch`, and a replay models the network behind the global one. This must come before
// the runtime first imports undici, which copies its exports.
createRequire(import.meta.url)('undici').fetch = (url: string, init: RequestInit) => fetch(url, init);

/** Breakers, retries and deadlines keep their defaults. */
function settingsOf(providers: string[]): object {
  const provider = (name: string): object => ({
    type: 'openai-compatible',
    baseUrl: urlOf(name),
    stream: false,
    simulated: true,
  });
  return {
    providers: Object.fromEntries(providers.map((name) => [`${name}-api`, provider(name)])),
    models: Object.fromEntries(
      providers.map((name) => [`${name}-api/model`, { usdPerMillion: { input: 3, output: 15 } }]),
    ),
    fallback: providers.map((name) => `${name}-api/model`),
    notify: [{ url: urlOf(PAGER) }],
  };
}

/** The runtime, with a server's periodic work called by `tend`: years of polling four times a second would take too long. */
export async function openReweave(providers: string[]): Promise<Policy> {
  const directory = await mkdtemp(join(tmpdir(), 'reweave-outages-'));
  const settings = await loadSettings({ directory, config: settingsOf(providers), env: {} });
  const client = await CLIENTS['openai-compatible']();
  let draws = 0;
  const restores = [
    swap(SYSTEM_CLOCK, { random: () => chance('jitter', ++draws) }),
    swap(performance, { now: Date.now }),
    // An `import()` waits on the loader's thread, where virtual time cannot see that work is pending.
    swap(CLIENTS, { 'openai-compatible': async () => client }),
  ];
  // In any other mode it would poll for due runs by itself.
  const runtime = await openRuntime({ settings, tenant: 'default', mode: 'command' });
  const { runs, store, recovery } = runtime;
  const workflow = await parseWorkflow(WORKFLOW, { name: 'outage', directory }, settings);
  const notifier = await openNotifier(runtime, urlOf('console'));
  const services: Omit<RunServices, 'performer'> = { ...runtime, clock: SYSTEM_CLOCK };
  const parked = new ParkedNodes(services as RunServices, runs, settings.breaker.cooldownMs);
  let hasNews = false;
  store.changes.subscribe(({ topic }) => {
    hasNews ||= topic === 'escalation';
  });
  // This loads what is loaded on first use. It is no part of the traffic.
  const warmUp = await runs.start(workflow, { input: { name: 'warm-up' } });
  await runs.rested(warmUp);
  await notifier.flush();
  return {
    start: async (name) => void (await runs.start(workflow, { input: { name } })),
    async tend() {
      if (hasNews) await notifier.flush();
      hasNews = false;
      await recovery.bootstrap();
      await parked.release();
    },
    isIdle: async () => (await store.database.query(UNFINISHED)).length === 0,
    async close() {
      const rows = await store.db.run.findMany({
        where: { id: { not: warmUp } },
        select: { status: true, startedAt: true, finishedAt: true },
      });
      await runtime.close();
      for (const restore of restores) restore();
      await rm(directory, { recursive: true });
      return rows.map(({ status, startedAt, finishedAt }) => ({
        startedMs: startedAt,
        finishedMs: status === 'COMPLETED' ? (finishedAt ?? undefined) : undefined,
      }));
    },
  };
}
