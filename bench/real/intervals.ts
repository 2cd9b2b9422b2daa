// Intervals at 95%.
import { chance } from '../healing/chance.ts';
import { percentile } from '../speed/report.ts';

const Z = 1.96;
const RESAMPLES = 2000;

export type Interval = [low: number, high: number];

/** Wilson's interval for a share. */
export function shareInterval(count: number, total: number): Interval {
  const spread = Z * Math.sqrt((count * (total - count)) / total + Z ** 2 / 4);
  const bound = (sign: number): number => (count + Z ** 2 / 2 + sign * spread) / (total + Z ** 2);
  return [Math.max(bound(-1), 0), Math.min(bound(1), 1)];
}

/** How many times as often the first of a pair fails as the second. It is 1 if neither ever does. */
export function ratioOf(pairs: [boolean, boolean][]): number {
  const [first, second] = [0, 1].map((side) => pairs.filter((pair) => pair[side]).length);
  return first === second ? 1 : first / second;
}

/** A seeded bootstrap over the pairs, as both systems had the same tasks and the same first answers. */
export function ratioInterval(pairs: [boolean, boolean][]): Interval {
  const ratios = Array.from({ length: RESAMPLES }, (_, sample) =>
    ratioOf(pairs.map((_, place) => pairs[Math.floor(chance(sample, place) * pairs.length)])),
  );
  return [percentile(ratios, 0.025), percentile(ratios, 0.975)];
}
