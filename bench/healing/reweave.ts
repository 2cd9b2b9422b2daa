import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type * as Library from '../../apps/cli/src/library.ts';
import { ITEMS } from './steps.mjs';
import {
  BUDGET_USD,
  CONCURRENCY,
  type Ending,
  LEFT_OUT_STEP,
  PROVIDERS,
  promptOf,
  RETRY_DELAY_MS,
  RETRY_MAX_DELAY_MS,
  SCHEMA,
  type Step,
  TOPIC,
  type Trial,
  USD_PER_MILLION,
} from './trial.ts';
import type { World } from './world.ts';

const BUILT_LIBRARY = new URL('../../dist/library.js', import.meta.url).href;
const MODELS = PROVIDERS.map((provider) => `${provider}/model`);

function settingsOf(world: World): object {
  return {
    providers: Object.fromEntries(
      PROVIDERS.map((name) => [name, { baseUrl: world.providerUrl(name), simulated: true }]),
    ),
    models: Object.fromEntries(
      MODELS.map((id, index) => [id, { family: PROVIDERS[index], tier: 2, usdPerMillion: USD_PER_MILLION }]),
    ),
    fallback: MODELS,
    retry: { delay: `${RETRY_DELAY_MS}ms`, maxDelay: `${RETRY_MAX_DELAY_MS}ms` },
  };
}

function workflowOf({ steps }: Trial, { toolsUrl }: World): object {
  const post = (path: string, more?: object): object => ({
    http: { url: toolsUrl + path, body: { id: '{{ nodeId }}', needs: '{{ needs }}', draft: '{{ draft }}', ...more } },
  });
  const actions: Record<Step['role'], (id: string) => object> = {
    compute: () => ({ call: './steps.mjs#compute', idempotent: true }),
    tool: () => ({ ...post('/tool'), schema: SCHEMA, idempotent: true }),
    write: () => ({ ...post('/tool'), schema: SCHEMA, undo: post('/undo') }),
    irreversible: () => ({ ...post('/tool'), schema: SCHEMA, pivot: true }),
    model: (id) => ({
      llm: { prompt: promptOf(id, '{{ needs }}', '{{ with.items }}') },
      with: { items: ITEMS },
      split: 'items',
      merge: { call: './steps.mjs#merge' },
      schema: SCHEMA,
    }),
  };
  const nodeOf = ({ id, role, needs, isChecked, hasAlternative }: Step): object => ({
    needs,
    ...actions[role](id),
    ...(isChecked && { check: post('/check', { output: '{{ output }}' }) }),
    ...(hasAlternative && { alternatives: ['second-tool'] }),
  });
  return {
    name: 'trial',
    budget: { usd: BUDGET_USD },
    concurrency: CONCURRENCY,
    skills: {
      'second-tool': { ...post('/second-tool'), idempotent: true },
      [LEFT_OUT_STEP]: { ...post('/reference'), idempotent: true },
      specialist: { topics: [TOPIC], llm: { prompt: `What should one look out for in ${TOPIC}?` } },
    },
    nodes: Object.fromEntries([...steps.values()].map((step) => [step.id, nodeOf(step)])),
  };
}

/** Each run has a store of its own, so that no breaker or history carries over from another fault. */
export async function runReweave(trial: Trial, world: World): Promise<Ending> {
  const { createRuntime }: typeof Library = await import(BUILT_LIBRARY);
  const data = await mkdtemp(join(tmpdir(), 'reweave-healing-'));
  const runtime = await createRuntime({ directory: import.meta.dirname, config: settingsOf(world), data });
  try {
    const run = await runtime.runs.wait(await runtime.runs.start(workflowOf(trial, world)));
    const stopped = run.escalations.length > 0 ? 'asked' : 'dropped';
    return {
      status: run.status === 'COMPLETED' ? 'finished' : stopped,
      outputs: new Map(run.nodes.map(({ id, output }) => [id, output])),
      reason: run.escalations.at(-1)?.summary ?? run.failureReason ?? undefined,
    };
  } finally {
    await runtime.close();
    await rm(data, { recursive: true });
  }
}
