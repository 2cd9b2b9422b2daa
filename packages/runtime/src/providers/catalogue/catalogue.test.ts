import { expect, it } from 'vitest';
import { loadSettings } from '../../settings/index.ts';
import { scratchDirectory } from '../../store/testing/scratch-store.ts';
import { modelFacts, patienceFor } from './catalogue.ts';
import { costOf } from './prices.ts';

const providers = { local: { baseUrl: 'http://127.0.0.1:1/v1' }, router: { baseUrl: 'https://openrouter.ai/api/v1' } };
const settingsWith = (rest = {}) =>
  loadSettings({ directory: scratchDirectory(), config: { providers, ...rest }, env: {} });

it.each([
  ['openai/gpt-5', 'gpt', 2],
  ['openai/o4-mini', 'gpt', 1],
  ['groq/openai/gpt-oss-120b', 'gpt', 2],
  ['anthropic/claude-haiku-4-5', 'claude', 1],
  ['router/anthropic/claude-opus-4.1', 'claude', 3],
  ['google/gemini-2.5-pro', 'gemini', 3],
  ['groq/llama-3.1-8b-instant', 'llama', 1],
  ['local/Llama-3.3-70B', 'llama', 2],
  ['local/qwen3-235b-a22b', 'qwen', 2],
  ['groq/deepseek-r1-distill-llama-70b', 'deepseek', 2],
  ['local/house-blend', 'house-blend', 1],
])('%s is of the family %s, tier %d', async (id, family, tier) => {
  expect(await modelFacts(id, await settingsWith())).toMatchObject({ id, family, tier });
});

it('prices a model by its host, and leaves one on an unknown host unpriced', async () => {
  const settings = await settingsWith();
  const rates = async (id) => (await modelFacts(id, settings)).usdPerMillion;
  expect(await rates('openai/gpt-5')).toEqual({ input: 1.25, output: 10 });
  expect(await rates('router/anthropic/claude-sonnet-4.5')).toEqual({ input: 3, output: 15 });
  expect(await rates('local/gpt-5')).toBeUndefined();
  expect(await rates('openai/no-such-model')).toBeUndefined();
});

it('charges the rates for cached and for very long prompts', async () => {
  const settings = await settingsWith();
  expect(await costOf('openai/gpt-5', settings, { input: 1e6, cached: 1e6, output: 0 })).toBeCloseTo(0.125);
  expect(await costOf('google/gemini-2.5-pro', settings, { input: 1e6, output: 0 })).toBeCloseTo(2.5);
});

it('lets the settings overrule it', async () => {
  const stated = { family: 'mine', tier: 7, usdPerMillion: { input: 0, output: 0 } };
  const settings = await settingsWith({ models: { 'openai/gpt-5': stated } });
  expect(await modelFacts('openai/gpt-5', settings)).toEqual({ id: 'openai/gpt-5', ...stated });
});

it("knows that the user's own Ollama is free, but not the models that it passes on to its cloud", async () => {
  const settings = await settingsWith({ providers: { box: { baseUrl: 'http://box.test:11434/v1' } } });
  const ids = ['ollama/qwen3:8b', 'box/qwen3', 'ollama/gpt-oss:120b-cloud'];
  const costs = await Promise.all(ids.map((id) => costOf(id, settings, { input: 10, output: 10 })));
  expect(costs).toEqual([0, 0, undefined]);
});

it.each([
  ['claude-sonnet-4-6', false],
  ['claude-opus-4-20250514', false],
  ['claude-opus-4-7', true],
  ['anthropic/claude-opus-4.8', true],
  ['claude-sonnet-5-5', true],
  ['claude-fable-5', true],
  ['gemini-flash-latest', true],
  ['gemini-pro-latest', true],
  ['gemini-4-argon', true],
  ['gemini-flash-lite-latest', false],
  ['gpt-35-turbo', false],
])('%s thinks in silence: %s', (name, isSilent) => {
  expect(patienceFor(name, {}).timeoutMs > 30_000).toBe(isSilent);
});

it('waits longer for a model that thinks in silence, unless the provider says otherwise', () => {
  expect(patienceFor('gpt-4o', {})).toEqual({ hedgeMs: 8_000, timeoutMs: 30_000 });
  expect(patienceFor('o3', {})).toEqual({ hedgeMs: 60_000, timeoutMs: 300_000 });
  expect(patienceFor('o3', { hedgeMs: false, timeoutMs: 5 })).toEqual({ hedgeMs: false, timeoutMs: 5 });
});
