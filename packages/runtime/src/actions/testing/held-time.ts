// Vitest's fake timers would also catch those of the HTTP client, which outlive a test. These hold only what is named.
import { onTestFinished, vi } from 'vitest';
import { DAY_MS } from '../../timers.ts';

/** Stops `performance.now`, by which deadlines pass and threads count as stalled. Gives the function that lets it go on. */
export function holdClock(): () => void {
  const spy = vi.spyOn(performance, 'now').mockReturnValue(performance.now());
  const release = (): void => spy.mockRestore();
  onTestFinished(release);
  return release;
}

/** For timeouts of exactly this delay, time passes only by the function that it gives. */
export function holdTimeouts(delayMs: number): (passedMs: number) => void {
  const { setTimeout: set, clearTimeout: clear } = globalThis;
  const held = new Map<unknown, { leftMs: number; fire(): void }>();
  const setting = vi.spyOn(globalThis, 'setTimeout').mockImplementation((callback, ms, ...args) => {
    if (ms !== delayMs) return set(callback, ms, ...args);
    const timer = set(() => {}, DAY_MS).unref();
    const entry = { leftMs: delayMs, fire: () => callback(...args) };
    held.set(timer, entry);
    timer.refresh = () => {
      entry.leftMs = delayMs;
      return timer;
    };
    return timer;
  });
  const clearing = vi.spyOn(globalThis, 'clearTimeout').mockImplementation((timer) => {
    held.delete(timer);
    clear(timer);
  });
  onTestFinished(() => {
    for (const spy of [setting, clearing]) spy.mockRestore();
  });
  return (passedMs) => {
    for (const [timer, entry] of [...held]) {
      entry.leftMs -= passedMs;
      if (entry.leftMs <= 0 && held.delete(timer)) entry.fire();
    }
  };
}
