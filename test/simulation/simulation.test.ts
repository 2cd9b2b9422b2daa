import { MUTATION_TYPES } from '@reweave/engine';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Simulation } from './simulation.ts';

const SEEDS = 300;

/** If the seeds stopped reaching one of these, they would pass and prove less. */
const REACHED = [
  ...['action', 'provider', 'refusal', 'store', 'crash', 'freeze', 'silence', 'clock back', 'clock forward'].map(
    (fault) => `fault: ${fault}`,
  ),
  ...['COMPLETED', 'FAILED', 'CANCELLED', 'PAUSED', 'WAITING'].map((status) => `run: ${status}`),
  ...['RunRecovered', 'RunReopened', 'UndoFailed', 'EffectsWaived', 'NodeInvalidated', 'OutputReviewed'].map(
    (type) => `event: ${type}`,
  ),
  ...MUTATION_TYPES.map((type) => `mutation: ${type}`),
  ...['output', 'key', 'nothing'].map((kept) => `a replay keeps: ${kept}`),
  ...['output', 'nothing'].map((kept) => `a correction keeps: ${kept}`),
  ...['value', 'each', 'repeat', 'group', 'workflow', 'sleep', 'wait', 'ask', 'agent', 'turn'].map(
    (kind) => `done: ${kind}`,
  ),
  ...['condition', 'needs', 'rejected', 'failed'].map((why) => `skipped: ${why}`),
  'event: ChildrenRemoved',
  'event: FaultTraced',
  'event: NodeHeld',
  'a restore',
  'a run waits for its turn',
  'a crash aborts',
  'a good run meets an open breaker',
  'commit: fenced',
  'commit: duplicate',
  'reply: CONFLICT',
];

let simulation: Simulation;
beforeAll(async () => {
  simulation = await Simulation.open();
});
afterAll(() => simulation.close());

test(`${SEEDS} seeds break no promise (npm run simulate -- --seed S shows one)`, { timeout: 600_000 }, async () => {
  const reached = new Set<string>();
  for (let seed = 1; seed <= SEEDS; seed += 1) {
    const { violation, tallies } = await simulation.play(seed);
    expect(violation, `seed ${seed}`).toBeUndefined();
    for (const what of tallies.keys()) reached.add(what);
  }
  expect(REACHED.filter((what) => !reached.has(what))).toEqual([]);
});

test('a seed gives the same history, whatever was played before it', async () => {
  const seeds = Array.from({ length: 25 }, (_, place) => place + 1);
  const histories = new Map<number, string>();
  for (const seed of seeds) histories.set(seed, (await simulation.play(seed)).history.join('\n'));
  for (const seed of seeds.toReversed())
    expect((await simulation.play(seed)).history.join('\n'), `seed ${seed}`).toBe(histories.get(seed));
  expect(new Set(histories.values()).size).toBe(seeds.length);
});
