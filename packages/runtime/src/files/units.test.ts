import { expect, test } from 'vitest';
import { parseDuration, parseSize } from './units.ts';

test.each(
  Object.entries({
    '500ms': 500,
    '30 s': 30_000,
    '1.5h': 5_400_000,
    ' 15M ': 900_000,
    '1h 30m': 5_400_000,
    '2 Days': 172_800_000,
    '.5s': 500,
    '30\u00a0sec': 30_000,
    '３０ｓ': 30_000,
    0: 0,
  }),
)('the duration %j is %i ms', (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

test.each(['30', '', '-1s', '1,5h', '1h30', '3 months', 's', '1e99s', `${'9'.repeat(30)}d`])(
  '%j is no duration',
  (text) => {
    expect(() => parseDuration(text)).toThrow(/is not a duration\. Write a number and a unit/);
  },
);

test('sizes are decimal or binary as their unit says', () => {
  expect(['8MiB', '8 mb', '1024', '1.5KiB'].map(parseSize)).toEqual([8_388_608, 8_000_000, 1024, 1536]);
  expect(() => parseSize('8M')).toThrow(/not a size/);
});
