import { timerMs } from '../timers.ts';

/** Time and chance, which a simulation replaces. */
export interface Clock {
  /** The date, which may be set forward or back at any moment. */
  now(): number;
  /** Milliseconds since some moment. It never jumps, so spans are measured with it. */
  steady(): number;
  random(): number;
  /** Returns a function that cancels it. A delay of weeks may end early. */
  after(delayMs: number, callback: () => void): () => void;
}

export const SYSTEM_CLOCK: Clock = {
  now: () => Date.now(),
  steady: () => performance.now(),
  random: Math.random,
  after(delayMs, callback) {
    const timer = setTimeout(callback, timerMs(delayMs));
    return () => clearTimeout(timer);
  },
};

/** Starts at `from` and follows the clock forward. When that is set back, this one counts on from where it was. */
export function neverBack(clock: Clock, from = clock.now()): Clock {
  let offset = from - clock.steady();
  return {
    now() {
      const [now, steady] = [clock.now(), clock.steady()];
      offset = Math.max(offset, now - steady);
      return Math.max(now, Math.floor(steady + offset));
    },
    steady: () => clock.steady(),
    random: () => clock.random(),
    after: (delayMs, callback) => clock.after(delayMs, callback),
  };
}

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
