export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A delay that `setTimeout` takes. It would fire at once for one of over 24 days. */
export function timerMs(delayMs: number): number {
  return Math.min(Math.max(delayMs, 0), LONGEST_TIMER_MS);
}
