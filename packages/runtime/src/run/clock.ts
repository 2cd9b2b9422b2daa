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

/** Ends early if the signal is aborted. */
export function sleep(clock: Clock, delayMs: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      cancel();
      signal?.removeEventListener('abort', wake);
      resolve();
    };
    const cancel = clock.after(signal?.aborted ? 0 : delayMs, wake);
    signal?.addEventListener('abort', wake);
  });
}
