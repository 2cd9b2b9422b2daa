import { expect, test } from 'vitest';
import { torture } from './torture.ts';

test('kill -9 under load loses no run, repeats no unsafe effect and breaks no chain', {
  timeout: 300_000,
}, async () => {
  const { figures, problems } = await torture(10);
  expect(problems).toEqual([]);
  for (const figure of ['interruptedRuns', 'finishedItems', 'takenEvents'])
    expect(figures[figure], figure).toBeGreaterThan(0);
});
