import { expect, onTestFinished, test, vi } from 'vitest';
import { pace } from './pace.ts';

test('a burst of requests gives one run at once and one after it, so the last change is never missed', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const work = vi.fn(async () => {});
  const request = pace(work);
  for (let count = 0; count < 100; count += 1) request();
  expect(work).toHaveBeenCalledTimes(1);
  await vi.runAllTimersAsync();
  expect(work).toHaveBeenCalledTimes(2);
  request();
  expect(work).toHaveBeenCalledTimes(3);
});
