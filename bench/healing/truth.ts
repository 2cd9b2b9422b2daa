import { digestOf } from './steps.mjs';
import type { Trial } from './trial.ts';

export type Inputs = Record<string, { value: number } | undefined>;

/** What the step should give for these inputs, whether or not they are right themselves. */
export function valueFor({ steps }: Trial, id: string, inputs: Inputs, items?: number[]): number {
  const given = steps.get(id)?.parents.map((parent) => inputs[parent]) ?? [];
  return digestOf(id, given, items);
}

/** Every step's value in a run without a fault. */
export function rightValues({ steps }: Trial): Map<string, number> {
  const values = new Map<string, number>();
  const visit = (id: string): number => {
    const value =
      values.get(id) ??
      digestOf(
        id,
        steps.get(id)?.parents.map((parent) => ({ value: visit(parent) })),
      );
    values.set(id, value);
    return value;
  };
  for (const id of steps.keys()) visit(id);
  return values;
}
