import { describe, expect, test } from 'vitest';
import { readEntries } from '../dead-letters/entries.ts';
import { scratchDirectory, scratchStore } from '../store/testing/scratch-store.ts';
import { ScriptedRun } from '../store/testing/scripted-run.ts';
import { type AttemptSample, signsOfDrift } from './signs.ts';
import { checkDrift } from './watch.ts';

let serial = 0;
let seed = 1;
const random = () => {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
};
const outputs = (length: number, make: () => Partial<AttemptSample> = () => ({})): AttemptSample[] =>
  Array.from({ length }, () => ({ inputHash: `in${++serial}`, outputHash: `out${serial}`, ...make() }));
const scoring = (length: number, mean: number, spread = 0.1) =>
  outputs(length, () => ({ scores: { accuracy: mean + (random() - 0.5) * spread } }));
const saying = (length: number, fields: Partial<AttemptSample> = {}) =>
  outputs(length, () => ({ outputHash: 'same', ...fields }));

describe('signs of drift', () => {
  test.each([
    ['a fall', [scoring(30, 0.9), scoring(20, 0.6)], ['score accuracy']],
    ['a fall that has lasted', [scoring(30, 0.9), scoring(170, 0.6)], ['score accuracy']],
    ['a slow decline', [0.9, 0.85, 0.8, 0.75, 0.7].map((mean) => scoring(50, mean)), ['score accuracy']],
    ['a rise', [scoring(30, 0.6), scoring(20, 0.9)], []],
    ['scores that were always low', [scoring(100, 0.3)], []],
    ['a slight fall', [scoring(100, 0.9, 0), scoring(20, 0.85, 0)], []],
    ['a few bad outputs', [scoring(60, 0.9), scoring(3, 0.1)], []],
    ['too little history', [scoring(10, 0.9), scoring(20, 0.2)], []],
    ['varied outputs that become one', [outputs(30), saying(20)], ['repetition']],
    ['one confident answer to everything', [saying(20, { confidence: 0.9 })], ['repetition']],
    ['one answer to one input', [outputs(30), saying(40, { inputHash: 'same' })], []],
    ['a tool that always says the same', [saying(100)], []],
    ['a classifier with a usual label', [saying(50, { confidence: 1 }), outputs(2), saying(30, { confidence: 1 })], []],
  ])('%s', (_, stretches, signs) => {
    expect(signsOfDrift(stretches.flat()).map(({ sign }) => sign)).toEqual(signs);
  });

  test('noisy but steady scores raise no alarm, however often they are tested', () => {
    const samples = scoring(2000, 0.5, 1);
    expect(samples.flatMap((_, end) => signsOfDrift(samples.slice(Math.max(0, end - 200), end)))).toEqual([]);
  });
});

test('an episode gets one letter, however many processes look, and the next episode another', async () => {
  const dataDirectory = scratchDirectory();
  const stores = [await scratchStore({ dataDirectory }), await scratchStore({ dataDirectory })];
  const observe = async (samples: AttemptSample[]) => {
    const observations = samples.map((sample) => ({
      ...sample,
      nodeId: `n${++serial}`,
      generation: 0,
      subject: 'review',
      wrong: false,
      at: serial,
    }));
    await new ScriptedRun(stores[0]).commit({ observations });
    await Promise.all(stores.map((store) => checkDrift(store, 0)));
    return readEntries(stores[0]);
  };
  expect(await observe(scoring(80, 0.9, 0))).toEqual([]);
  expect(await observe(scoring(20, 0.5, 0))).toMatchObject([
    {
      category: 'SEMANTIC_DRIFT',
      mode: 'SEMANTIC_DEGRADATION',
      message: '`review` scores 0.50 for “accuracy” over its last 20 outputs, down from 0.90.',
      retryable: false,
    },
  ]);
  for (const mean of [0.5, 0.82, 0.5, 0.9]) expect(await observe(scoring(20, mean, 0))).toHaveLength(1);
  const [first, second] = await observe(scoring(20, 0.5, 0));
  expect(second.fingerprint).toBe(first.fingerprint);
});
