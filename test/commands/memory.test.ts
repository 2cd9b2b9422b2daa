import { expect, test } from 'vitest';
import { FLOW, projectWith, step } from './steps.ts';

test('a function that fills the heap or buffers fails its own step', async () => {
  const optional = { optional: true, default: 'dropped', idempotent: false };
  const project = projectWith(
    `export const heap = () => { for (const kept = []; ; ) kept.push(new Array(1e5).fill(1)); };
     export const buffers = () => { for (const kept = []; kept.length < 2000; ) kept.push(Buffer.alloc(1e6, 1)); };`,
    { heap: step('heap', optional), buffers: step('buffers', optional) },
  );
  project.env.NODE_OPTIONS = '--max-old-space-size=400';
  const { value } = await project.json('run', FLOW);
  const messages = value.nodes.map(({ attempts }) => attempts.at(-1).failure.message);
  expect(messages).toEqual(Array(2).fill(expect.stringMatching(/^The function ran out of memory/)));
});
