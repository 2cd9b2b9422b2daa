import { expect, test } from 'vitest';
import { bench } from '../actions/testing/bench.ts';

test("a check, a merge and an undo that name no models have their node's, and never the fallback", async () => {
  const provider = { baseUrl: 'http://127.0.0.1:1/v1' };
  const config = { providers: { local: provider, cloud: provider }, fallback: ['cloud/large'] };
  const asks = { llm: { prompt: 'Look at it.' } };
  const llm = { models: ['local/mini'], prompt: '{{ with.text }}' };
  const node = { llm, with: { text: 'A letter.' }, split: 'text', check: asks, merge: asks, undo: asks };
  const { check, merge, method } = (await bench(node, { config })).jobOf().node;
  expect([check, merge, method.undo].map(({ models }) => models)).toEqual([llm.models, llm.models, llm.models]);
});
