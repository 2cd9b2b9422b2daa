import { startSimulator } from '@reweave/simulator';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../../../../packages/runtime/src/actions/testing/bench.ts';
import { served } from '../testing/served.ts';

const RUNS = 20;
const ONE_TRY = { retry: { tries: 1 } };
const RECORD = 'mutations { strategy } nodes { status attempts { failure { kind countedAgainst } } }';

/** More in a row than open a breaker. */
const isRefused = (count: number): boolean => count > 8 && count <= 14;

async function withModels(script, models: string[], config = {}) {
  const simulator = await startSimulator({ seed: 1, script });
  onTestFinished(() => simulator.close());
  const provider = (name) => ({ type: 'openai-compatible', baseUrl: simulator.baseUrl(name) });
  return served({
    config: { providers: { first: provider('first'), second: provider('second') }, ...config },
    files: { 'workflows/call.json': { nodes: { call: { llm: { models, prompt: 'Hello' }, ...ONE_TRY } } } },
  });
}

const figuresOf = async (api) => (await api.ask('{ statistics { nodes { attempts failures } } }')).nodes;

/** Only a call that has company is paced, so some pass before the rest come at once. */
async function startAll(api): Promise<string[]> {
  const first = await Promise.all(Array.from({ length: 5 }, () => api.start('call')));
  for (const id of first) await api.reach(id, 'COMPLETED');
  return [...first, ...(await Promise.all(Array.from({ length: RUNS - 5 }, () => api.start('call'))))];
}

async function expectPaced(api, route: string) {
  const runs = [];
  for (const id of await startAll(api)) runs.push(await api.reach(id, 'COMPLETED', RECORD));
  expect(runs.flatMap(({ mutations, escalations }) => [...mutations, ...escalations])).toEqual([]);
  const failures = runs.flatMap(({ nodes }) => nodes[0].attempts.map(({ failure }) => failure));
  expect(failures.filter(Boolean)).toEqual(Array(6).fill({ kind: 'RATE_LIMIT', countedAgainst: null }));
  expect(failures).toHaveLength(RUNS + 6);
  expect(await figuresOf(api)).toEqual([{ attempts: RUNS + 6, failures: 0 }]);
  expect(await api.ask('{ breakerHistory { totalCount } }')).toEqual({ totalCount: 0 });
  expect(await api.ask('{ learnedPaces { route } }')).toEqual([{ route }]);
  expect(await (await api.request('/metrics')).text()).toContain('reweave_routes_paced 1');
}

test('refused writes are each carried out once, at no cost in tries, and the pace shows', async () => {
  let count = 0;
  const { url } = await listen((response) => response.writeHead(isRefused(++count) ? 429 : 200).end());
  const call = { http: { url: `${url}/orders`, method: 'POST' }, ...ONE_TRY };
  await expectPaced(
    await served({ files: { 'workflows/call.json': { nodes: { call } } } }),
    `http:${new URL(url).host}/orders`,
  );
  expect(count).toBe(RUNS + 6);
});

test('so are refused calls of a sole model', async () => {
  const api = await withModels(({ count }) => (isRefused(count) ? { fault: 'rate-limit' } : 'Hi'), ['first/m']);
  await expectPaced(api, 'model:first/m');
});

test('a refusal that no pace takes care of is a failure in the figures', async () => {
  const { url } = await listen((response) => response.writeHead(429).end());
  const api = await served({
    files: { 'workflows/call.json': { nodes: { call: { http: { url }, optional: true, ...ONE_TRY } } } },
  });
  await api.reach(await api.start('call'), 'COMPLETED');
  const [{ attempts, failures }] = await figuresOf(api);
  expect([attempts > 0, failures]).toEqual([true, attempts]);
});

test('a chain goes on to its next model while the first has no turn', async () => {
  const script = ({ provider, count }) =>
    provider === 'first' && count > 5 ? { fault: 'rate-limit', waitMs: 70_000 } : provider;
  const api = await withModels(script, ['first/m', 'second/m']);
  const outputs = [];
  for (const id of await startAll(api)) outputs.push((await api.reach(id, 'COMPLETED')).output.call);
  expect(outputs).toEqual([...Array(5).fill('first'), ...Array(RUNS - 5).fill('second')]);
  expect(await api.ask('{ learnedPaces { route waitUntil } }')).toEqual([
    { route: 'model:first/m', waitUntil: expect.any(String) },
  ]);
});

test('a model that goes on refusing reaches a person', async () => {
  const script = ({ count }) => (count > 5 ? { fault: 'rate-limit' } : 'Hi');
  const api = await withModels(script, ['first/m'], { breaker: { cooldown: '50ms', threshold: 100 } });
  for (const id of (await startAll(api)).slice(5)) await api.reach(id, 'PAUSED');
});
