import { expect, onTestFinished, test, vi } from 'vitest';
import { SYSTEM_CLOCK } from './clock.ts';
import { ExchangeBuffer } from './exchange-buffer.ts';

test('a commit is asked for only once a record has itself waited for a quarter of a second', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const askForCommit = vi.fn();
  const buffer = new ExchangeBuffer({ ...SYSTEM_CLOCK, steady: () => Date.now() }, askForCommit);
  buffer.record('quick', 1, { sent: { a: 1 } });
  buffer.record('quick', 1, { received: { b: 2 } });
  vi.advanceTimersByTime(200);
  expect(buffer.take()).toEqual([{ nodeId: 'quick', attempt: 1, sent: { a: 1 }, received: { b: 2 } }]);

  buffer.record('slow', 1, { sent: {} });
  vi.advanceTimersByTime(249);
  expect(askForCommit).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1);
  expect(askForCommit).toHaveBeenCalledOnce();

  buffer.record('last', 1, { sent: {} });
  buffer.stop();
  expect(vi.getTimerCount()).toBe(0);
});
