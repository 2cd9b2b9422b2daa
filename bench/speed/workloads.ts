import type { Timing } from './trials.ts';

/** What every engine is raced on. */
export const WORKLOADS = {
  A: { title: 'A: 200 runs of 10 steps, 32 at a time', shape: 'chain', size: 10, runs: 200, atOnce: 32 },
  B: { title: 'B: a chain of 200 steps', shape: 'chain', size: 200, runs: 3, atOnce: 1 },
  C: { title: 'C: a fan-out of 1,000 steps', shape: 'fanOut', size: 1000, runs: 1, atOnce: 1 },
};

export type Workload = keyof typeof WORKLOADS;

export function stepsPerSecond(workload: Workload, { medianMs }: Timing): number {
  const { size, runs } = WORKLOADS[workload];
  return (1000 * size * runs) / medianMs;
}
