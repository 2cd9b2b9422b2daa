import { expect, test } from 'vitest';
import { holdOrder } from './hold-order.ts';

test('held rows stay in place and update, while new ones wait', () => {
  const shown = [
    { id: 'a', state: 1 },
    { id: 'gone', state: 1 },
    { id: 'b', state: 1 },
  ];
  const latest = [
    { id: 'new', state: 2 },
    { id: 'b', state: 2 },
    { id: 'a', state: 2 },
  ];
  expect(holdOrder(shown, latest)).toEqual({
    rows: [
      { id: 'a', state: 2 },
      { id: 'gone', state: 1 },
      { id: 'b', state: 2 },
    ],
    waiting: 1,
  });
});
