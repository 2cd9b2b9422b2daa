import { stringifyJson } from '@reweave/engine';
import { expect, test } from 'vitest';
import { fromParts, toParts } from './json-parts.ts';

const list = Array.from({ length: 25_000 }, (_, index) => index);

test('a large value comes back as it was, with its keys in order, from parts that are all short', async () => {
  const wide = Object.fromEntries(list.map((index) => [`k${index}`, 1]));
  const value = { first: 2n ** 70n, absent: undefined, deep: [1, [list, wide], 'x'], ['__proto__']: list, last: {} };
  const parts = [...toParts(value)];
  expect(Math.max(...parts.map(({ length }) => length))).toBeLessThan(150_000);
  expect(stringifyJson(await fromParts(parts))).toBe(stringifyJson(value));
});

test.each([undefined, null, 'text', [[]]])('so does %j', async (value) => {
  expect(await fromParts([...toParts(value)])).toEqual(value);
});
