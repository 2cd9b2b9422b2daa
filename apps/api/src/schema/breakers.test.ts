import { startSimulator } from '@reweave/simulator';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Connection } from '../../../../packages/runtime/src/store/sqlite/connection.ts';
import { served } from '../testing/served.ts';

const SET =
  'mutation($state: BreakerState!) { setBreaker(id: "provider:first", state: $state, reason: "A drill.") { state forced } }';

/** Two simulated providers, of which the first has failed until its breaker opened. */
async function withOutage() {
  const simulator = await startSimulator({ seed: 1, script: () => 'Hello' });
  onTestFinished(() => simulator.close());
  const provider = (name) => ({ type: 'openai-compatible', baseUrl: simulator.baseUrl(name), simulated: true });
  const demo = {
    providers: () => [{ name: 'first', broken: simulator.broken.has('first') }],
    setBroken: (name) => simulator.break(name, 'overload'),
  };
  const api = await served({
    demo,
    config: {
      providers: { first: provider('first'), second: provider('second') },
      breaker: { threshold: 2, cooldown: '1h' },
    },
    files: { 'workflows/ask.json': { nodes: { ask: { llm: { models: ['first/m', 'second/m'], prompt: 'Hello' } } } } },
  });
  const broken = await api.ask('mutation { setDemoProvider(name: "first", broken: true) { providers { broken } } }');
  expect(broken.providers).toEqual([{ broken: true }]);
  for (const _ of [1, 2]) await api.reach(await api.start('ask'), 'COMPLETED');
  return api;
}

test('a breaker shows its cause, its traffic, where that goes meanwhile, and its history', async () => {
  const api = await withOutage();
  const worst = async () => {
    const [{ traffic, ...breaker }] = await api.ask(
      '{ breakers { id state threshold simulated forced divertsTo lastFailure { kind } traffic { failures } } }',
    );
    return { ...breaker, failures: traffic.reduce((sum, { failures }) => sum + failures, 0) };
  };
  await expect.poll(worst).toEqual({
    id: 'provider:first',
    state: 'OPEN',
    threshold: 2,
    simulated: true,
    forced: false,
    divertsTo: ['second/m'],
    lastFailure: { kind: 'OVERLOADED' },
    failures: 2,
  });
  expect(await api.ask('{ providers { name state simulated } }')).toContainEqual({
    name: 'first',
    state: 'OPEN',
    simulated: true,
  });
  expect(await api.ask(SET, { state: 'CLOSED' })).toEqual({ state: 'CLOSED', forced: false });
  expect(await api.ask(SET, { state: 'OPEN' })).toEqual({ state: 'OPEN', forced: true });
  const history = await api.ask('{ breakerHistory(breakerId: "provider:first") { nodes { to by } } }');
  expect(history.nodes).toEqual([
    { to: 'OPEN', by: 'ana' },
    { to: 'CLOSED', by: 'ana' },
    { to: 'OPEN', by: null },
  ]);
});

test('a change is read once for all its subscribers', async () => {
  const api = await withOutage();
  await expect.poll(() => api.store.db.breaker.count({ where: { state: 'OPEN' } })).toBe(1);
  const listen = () => api.subscribe('subscription { breakerChanged { reason traffic { failures } } }');
  const subscribers = await Promise.all(Array.from({ length: 40 }, listen));
  const spy = vi.spyOn(Connection.prototype, 'prepare');
  onTestFinished(() => spy.mockRestore());
  await api.ask(SET, { state: 'CLOSED' });
  await expect.poll(() => subscribers.every(({ values }) => values.at(-1)?.reason === 'A drill.')).toBe(true);
  const reads = spy.mock.calls.filter(([sql]) => /^SELECT.*Breaker/s.test(sql));
  expect(reads.length).toBeGreaterThan(1);
  expect(reads.length).toBeLessThan(15);
});
