import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Served, serve } from './testing/served.ts';

const ask = (...models) => ({ llm: { prompt: 'Hello', models } });
const skills = { live: { call: './steps.mjs#save' }, cached: { call: './steps.mjs#load' } };
const WORKFLOWS = {
  both: { nodes: { a: ask('first/m', 'second/m') } },
  lone: { nodes: { a: ask('first/m') } },
  rigid: { repair: 'off', nodes: { a: ask('first/m', 'second/m') } },
  reversed: { nodes: { a: ask('second/m', 'first/m') } },
  nested: { nodes: { all: { each: '{{ input.list }}', nodes: { part: { workflow: 'extra' } } } } },
  rates: { skills, nodes: { a: { skill: 'live', idempotent: true, alternatives: ['cached'] } } },
  extra: { nodes: { a: { call: './steps.mjs#save', idempotent: true, optional: true } } },
};

let api: Served;
beforeAll(async () => {
  // No model is called.
  const provider = { type: 'openai-compatible', baseUrl: 'http://127.0.0.1:9/v1' };
  api = await serve({
    config: {
      providers: { first: provider, second: provider, idle: provider },
      breaker: { threshold: 1, cooldown: '1h' },
    },
    files: Object.fromEntries(Object.entries(WORKFLOWS).map(([name, file]) => [`workflows/${name}.json`, file])),
  });
});
afterAll(() => api.close());

const force = (id, state = 'OPEN') =>
  api.post(
    'mutation($id: ID!, $state: BreakerState!) { setBreaker(id: $id, state: $state, reason: "A drill.") { forced } }',
    { id, state },
  );

async function fates(name) {
  const breakers = await api.ask('{ breakers { name diversions { workflow outcome to } } }');
  const { diversions = [] } = breakers.find((breaker) => breaker.name === name) ?? {};
  return Object.fromEntries(diversions.map(({ workflow, outcome, to }) => [workflow, to ?? outcome]));
}

test('a provider that is set up is listed before its first call, and can be forced open', async () => {
  const ids = (await api.ask('{ breakers { id } }')).map(({ id }) => id);
  expect(ids).toEqual(['provider:first', 'provider:second', 'provider:idle']);
  expect((await force('provider:idle')).data.setBreaker).toEqual({ forced: true });
  expect((await force('provider:unknown')).errors[0].extensions.code).toBe('NOT_FOUND');
});

test('a breaker says which workflows divert and which are parked, given the other breakers', async () => {
  expect(await fates('first')).toEqual({ both: 'second/m', lone: 'PARKED', rigid: 'PARKED' });
  await force('provider:second');
  expect(await fates('first')).toEqual({ both: 'PARKED', lone: 'PARKED', rigid: 'PARKED', reversed: 'PARKED' });
  expect(await fates('second')).toEqual({ reversed: 'first/m' });
});

test('a skill diverts to its alternative, and an optional node is skipped', async () => {
  for (const name of ['rates', 'extra']) await api.reach(await api.start(name), 'COMPLETED');
  await api.reach(await api.start('nested', { list: [1] }), 'COMPLETED');
  await expect.poll(() => fates('nested/all/part/a')).toEqual({ nested: 'SKIPPED' });
  await expect.poll(() => fates('live')).toEqual({ rates: 'cached' });
  await expect.poll(() => fates('extra/a')).toEqual({ extra: 'SKIPPED' });
});
