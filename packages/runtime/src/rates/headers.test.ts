import { expect, test } from 'vitest';
import { quotasOf, resetAfterMs } from './headers.ts';

const date = 'Thu, 01 Jan 2026 00:00:00 GMT';

test.each([
  [{ ratelimit: 'limit=10, remaining=3, reset=2' }, [[3, 2000]]],
  [
    { ratelimit: '"burst";r=3;t=1, "day"; r=90; t=600' },
    [
      [3, 1000],
      [90, 600_000],
    ],
  ],
  [{ 'ratelimit-remaining': '3', 'ratelimit-reset': '2' }, [[3, 2000]]],
  [{ 'x-ratelimit-remaining': '-1', 'x-ratelimit-reset': '1767225609', 'x-ratelimit-reset-after': '0.5' }, [[0, 500]]],
  [{ 'x-ratelimit-remaining-requests': '59', 'x-ratelimit-reset-requests': '120ms' }, [[59, 120]]],
  [
    {
      date,
      'anthropic-ratelimit-requests-remaining': '0',
      'anthropic-ratelimit-requests-reset': '2026-01-01T00:00:07Z',
    },
    [[0, 7000]],
  ],
  [{ 'x-ratelimit-remaining': 'many', 'x-ratelimit-limit': '10' }, [[undefined, undefined]]],
  [{ 'content-type': 'text/plain' }, []],
])('%j leaves %j', (headers, expected) => {
  expect(quotasOf(headers).map(({ remaining, resetMs }) => [remaining, resetMs])).toEqual(expected);
});

test('only a limit that is spent is waited for', () => {
  expect(resetAfterMs({ ratelimit: '"burst";r=0;t=1, "day";r=90;t=600' }, true)).toBe(1000);
  expect([true, false].map((isRefusal) => resetAfterMs({ 'ratelimit-reset': '2' }, isRefusal))).toEqual([
    2000,
    undefined,
  ]);
});
