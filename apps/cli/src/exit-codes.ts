import type { RunStatus } from '@reweave/engine';

export const EXIT = { completed: 0, failed: 1, badInput: 2, waiting: 3 } as const;

/** For runs that have come to rest. A failure outweighs a wait. */
export function exitCodeOf(statuses: RunStatus[]): number {
  if (statuses.some((status) => status === 'FAILED' || status === 'CANCELLED')) return EXIT.failed;
  return statuses.every((status) => status === 'COMPLETED') ? EXIT.completed : EXIT.waiting;
}
