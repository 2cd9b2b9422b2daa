import { randomUUID } from 'node:crypto';

let last = 0;

/** Ids sort by time, and those of one process by their order too. */
export function newRunId(now: number): string {
  last = Math.max(last + 1, now * 1000);
  return `${last.toString(36).padStart(11, '0')}${randomUUID().slice(0, 7)}`;
}
