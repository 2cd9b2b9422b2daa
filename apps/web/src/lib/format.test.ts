import { expect, test } from 'vitest';
import {
  formatCountdown,
  formatDuration,
  formatRelative,
  formatShare,
  formatTime,
  formatUsd,
  shorten,
} from './format.ts';

test.each([
  [-5, '0ms'],
  [999.9, '999ms'],
  [1250, '1.2s'],
  [59_999, '59s'],
  [60_000, '1m'],
  [61_000, '1m 1s'],
  [3_605_000, '1h'],
  [90_000_000, '1d 1h'],
])('%d ms reads as %s', (ms, text) => {
  expect(formatDuration(ms)).toBe(text);
});

test('a relative time has one unit and a direction', () => {
  expect([-125_000, -400, 7_300_000].map((at) => formatRelative(at, 0))).toEqual(['2m ago', 'just now', 'in 2h']);
});

test('a countdown rounds up, so that it says "now" only when it is', () => {
  expect([1, 29_001, 0, -50].map((at) => formatCountdown(at, 0))).toEqual(['in 1s', 'in 30s', 'now', 'now']);
});

test('a fraction of a cent does not read as nothing', () => {
  expect([0, 0.000_437, 0.052, 1234.5].map(formatUsd)).toEqual(['$0.00', '$0.00044', '$0.052', '$1,234.50']);
});

test('times can be shown in UTC', () => {
  expect(formatTime('2030-01-02T03:04:05.678+02:00', 'millisecond', 'utc')).toBe('01:04:05.678');
});

test('a shortened name keeps both ends, and cuts no character in two', () => {
  expect(shorten('mProject_ID0000017', 9)).toBe('mPro…0017');
  expect(shorten('😀'.repeat(9), 5)).toBe('😀😀…😀😀');
});

test('a share is all or none only if it is exactly that', () => {
  expect([0, 1, 150, 299, 300].map((part) => formatShare(part, 300))).toEqual(['0%', '<1%', '50%', '>99%', '100%']);
});
