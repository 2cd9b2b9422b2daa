import { expect, test } from 'vitest';
import { Shares } from './shares.ts';

const runsOf = (workflows: string) => [...workflows].map((workflow) => ({ workflow }));
const lettersOf = (runs) => runs.map(({ workflow }) => workflow).join('');

function holding(capacity: number, workflows: string) {
  const shares = new Shares(capacity);
  return { shares, leaves: [...workflows].map((workflow) => shares.take(workflow)) };
}

test('one workflow may have every place, and each other then has its reserve, up to twice the capacity', () => {
  const { shares } = holding(32, 'a'.repeat(32));
  expect(lettersOf(shares.admissible(runsOf('aaabbbccc')))).toBe('bcbc');
  for (let other = 0; other < 32; other++) shares.take(`w${other}`);
  expect(shares.roomFor('b')).toBeLessThanOrEqual(0);
});

test('a free place goes to the workflow that has fewest, and among equals to the one served longest ago', () => {
  const { shares, leaves } = holding(8, 'aaabc');
  expect(lettersOf(shares.inTurn(runsOf('aaccbbbd')))).toBe('dbcbcaba');
  for (const leave of [...leaves, ...leaves]) leave();
  expect([shares.free, lettersOf(shares.inTurn(runsOf('cbad')))]).toEqual([8, 'dabc']);
});
