import type { RunStatus } from '@reweave/engine';

export const EXIT = { completed: 0, failed: 1, badInput: 2, paused: 3, waiting: 4 } as const;

/** For runs that have come to rest. A failure outweighs a person's decision, and that any other wait. */
export function exitCodeOf(statuses: RunStatus[]): number {
  if (statuses.some((status) => status === 'FAILED' || status === 'CANCELLED')) return EXIT.failed;
  if (statuses.includes('PAUSED')) return EXIT.paused;
  return statuses.every((status) => status === 'COMPLETED') ? EXIT.completed : EXIT.waiting;
}
