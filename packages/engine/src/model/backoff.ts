import type { Policy } from './workflow.ts';

/** Doubles with each failure, and is jittered over its upper half so that runs which failed together part. */
export function backoffMs({ retry }: Policy, failures: number, random: number): number {
  return Math.round(Math.min(retry.maxDelayMs, retry.delayMs * 2 ** Math.max(failures - 1, 0)) * (0.5 + random / 2));
}
