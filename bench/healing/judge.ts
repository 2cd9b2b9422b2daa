import type { Ending, Trial } from './trial.ts';
import { rightValues } from './truth.ts';
import type { World } from './world.ts';

export const NO_RUNS = { runs: 0, right: 0, wrong: 0, asked: 0, dropped: 0, repeated: 0, calls: 0, usd: 0 };
export type Tally = typeof NO_RUNS;

/** A run is right if every step's output is, and if every write stands with the right value. */
export function judge(
  trial: Trial,
  { status, outputs }: Ending,
  { writes, spent }: Pick<World, 'writes' | 'spent'>,
): Tally {
  const values = rightValues(trial);
  const isRight = [...trial.steps.values()].every(({ id, role }) => {
    const written = role === 'write' || role === 'irreversible' ? (writes.get(id) ?? []) : [values.get(id)];
    const given = (outputs.get(id) as { value?: number } | null | undefined)?.value;
    return written.length > 0 && [given, ...written].every((value) => value === values.get(id));
  });
  const outcome = status === 'finished' ? (isRight ? 'right' : 'wrong') : status;
  const repeated = [...writes.values()].reduce((count, { length }) => count + Math.max(0, length - 1), 0);
  return { ...NO_RUNS, ...spent, runs: 1, [outcome]: 1, repeated };
}

export function total(tallies: Tally[]): Tally {
  const sum = { ...NO_RUNS };
  for (const tally of tallies) for (const key of Object.keys(sum) as (keyof Tally)[]) sum[key] += tally[key];
  return sum;
}
