import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scaleOf } from './scale.ts';

const HOUR = 3_600_000;

test('with no idle time the axis is even', () => {
  const { place, folds, ticks } = scaleOf(
    [
      { from: 0, to: 600 },
      { from: 500, to: 1000 },
    ],
    { from: 0, to: 1000 },
  );
  expect(folds).toEqual([]);
  expect(place(250)).toBe(0.25);
  expect(ticks).toEqual([0, 200, 400, 600, 800]);
});

test('an hour spent waiting for a person leaves the attempts around it readable', () => {
  const { place, folds } = scaleOf(
    [
      { from: 0, to: 1000 },
      { from: HOUR, to: HOUR + 1000 },
    ],
    { from: 0, to: HOUR + 1000 },
  );
  expect(folds).toEqual([{ from: 1000, to: HOUR }]);
  expect(place(1000)).toBeGreaterThan(0.45);
  expect(place(HOUR)).toBeLessThan(0.55);
});

test('any timeline keeps its order, and stays within its axis', () => {
  const spans = fc.array(fc.tuple(fc.nat(HOUR), fc.nat(5000)).map(([from, length]) => ({ from, to: from + length })));
  fc.assert(
    fc.property(spans, (attempts) => {
      const { place, ticks } = scaleOf(attempts, { from: 0, to: HOUR + 5000 });
      const places = [...attempts.flatMap(({ from, to }) => [from, to]), ...ticks].sort((a, b) => a - b).map(place);
      expect(places.filter((at, index) => !(at >= (places[index - 1] ?? 0) - 1e-6 && at <= 1 + 1e-6))).toEqual([]);
    }),
    { seed: 6 },
  );
});
