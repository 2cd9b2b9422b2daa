import { ReweaveError } from '@reweave/engine';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '@reweave/runtime';

/** Every time zone is a whole number of these from UTC. */
const QUARTER_MS = 15 * MINUTE_MS;

/** The lengths of time that have tallies, longest first. They start at multiples of their length, in UTC. */
export const SPANS = [DAY_MS, 6 * HOUR_MS, HOUR_MS, QUARTER_MS, MINUTE_MS];

/** A period starts at a multiple of `stepMs`, so it is up to that much longer than `lengthMs`, and never shorter. */
const PERIODS = {
  HOUR: { lengthMs: HOUR_MS, bucketMs: MINUTE_MS, stepMs: MINUTE_MS },
  DAY: { lengthMs: DAY_MS, bucketMs: HOUR_MS, stepMs: MINUTE_MS },
  WEEK: { lengthMs: 7 * DAY_MS, bucketMs: 6 * HOUR_MS, stepMs: QUARTER_MS },
  MONTH: { lengthMs: 30 * DAY_MS, bucketMs: DAY_MS, stepMs: QUARTER_MS },
};

export type Period = keyof typeof PERIODS;

export interface Interval {
  from: number;
  to: number;
}

export function floorTo(stepMs: number, at: number): number {
  return Math.floor(at / stepMs) * stepMs;
}

/** No period needs a tally of this length that starts earlier. */
export function keptFrom(spanMs: number, now: number): number {
  return now - (spanMs === MINUTE_MS ? PERIODS.DAY : PERIODS.MONTH).lengthMs - HOUR_MS - spanMs;
}

/** The fewest tallies that make up an interval, as runs of one length. */
export function cover({ from, to }: Interval, [spanMs, ...shorter] = SPANS): (Interval & { spanMs: number })[] {
  if (!spanMs || from >= to) return [];
  const whole = { from: -floorTo(spanMs, -from), to: floorTo(spanMs, to), spanMs };
  if (whole.from >= whole.to) return cover({ from, to }, shorter);
  return [...cover({ from, to: whole.from }, shorter), whole, ...cover({ from: whole.to, to }, shorter)];
}

/** How far the zone's clocks are ahead of UTC at each time. */
function offsetsOf(timeZone: string): (at: number) => number {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    throw new ReweaveError('BAD_USER_INPUT', 'timeZone must name a time zone, such as UTC or America/Los_Angeles.');
  }
  return (at) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(at)) ?? [];
    return (sign === '-' ? -1 : 1) * floorTo(QUARTER_MS, Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS);
  };
}

/** The next time at which the zone's clocks show a multiple of `bucketMs`, or jump over one. */
function endOfBucket(from: number, bucketMs: number, offsetAt: (at: number) => number): number {
  const offset = offsetAt(from);
  const unshifted = floorTo(bucketMs, from + offset) + bucketMs - offset;
  const later = offsetAt(unshifted);
  const shifted = unshifted + offset - later;
  return bucketMs > HOUR_MS && shifted > from && offsetAt(shifted) === later ? shifted : unshifted;
}

/** A period that ends now, cut at the zone's minutes, hours or days. The first bucket is the rest of one. */
export function periodOf(
  period: Period,
  timeZone: string,
  now: number,
): Interval & { bucketMs: number; buckets: Interval[] } {
  const { lengthMs, bucketMs, stepMs } = PERIODS[period];
  const offsetAt = offsetsOf(timeZone);
  const from = floorTo(stepMs, now - lengthMs);
  const buckets: Interval[] = [];
  let to = from;
  while (to <= now) {
    const start = to;
    to = endOfBucket(start, bucketMs, offsetAt);
    buckets.push({ from: start, to });
  }
  return { from, to, bucketMs, buckets };
}
