import { expect, onTestFinished, test, vi } from 'vitest';
import { startDeadline } from './deadline.ts';
import { Stop } from './stop.ts';

test('no time passes while any wait is off the clock', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const { stop, offTheClock } = startDeadline(1000, 1000, new Stop());
  await vi.advanceTimersByTimeAsync(600);
  for (const waitMs of [2000, 5000]) void offTheClock(new Promise((resolve) => setTimeout(resolve, waitMs)));
  await vi.advanceTimersByTimeAsync(5399);
  expect(stop.aborted).toBe(false);
  await vi.advanceTimersByTimeAsync(1);
  expect(stop.aborted).toBe(true);
});
