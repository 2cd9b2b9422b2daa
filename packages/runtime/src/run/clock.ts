import { timerMs } from '../timers.ts';

/** Time and chance, which a simulation replaces. */
export interface Clock {
  now(): number;
  random(): number;
  /** Returns a function that cancels it. A delay of weeks may end early. */
  after(delayMs: number, callback: () => void): () => void;
}

export const SYSTEM_CLOCK: Clock = {
  now: Date.now,
  random: Math.random,
  after(delayMs, callback) {
    const timer = setTimeout(callback, timerMs(delayMs));
    return () => clearTimeout(timer);
  },
};

export function sleep(clock: Clock, delayMs: number): Promise<void> {
  return new Promise((resolve) => clock.after(delayMs, resolve));
}
