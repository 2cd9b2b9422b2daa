import type { Schedule } from '@reweave/engine';
import { Cron } from 'croner';
import { messageOf, quote } from '../files/wording.ts';
import { boundedCache } from '../values/bounded-cache.ts';

export type Timing = Pick<Schedule, 'cron' | 'timezone'>;

const SECOND_MS = 1000;
const EXAMPLE = 'Write minute, hour, day, month and weekday, as in "0 7 * * 1-5", with seconds first if you need them.';

/** With no wildcard in its time of day, a time that the clocks pass twice fires once, and one that they skip still fires. */
const parsed = boundedCache(1000, (key) => {
  const [cron, timezone] = JSON.parse(key);
  return new Cron(cron, { timezone, mode: '5-or-6-parts', fixedTimeRule: 'no-wildcard' });
});

/** The first time after this one, or `Infinity`. */
export function nextTime({ cron, timezone }: Timing, after: number): number {
  return (
    parsed(JSON.stringify([cron, timezone]))
      .nextRun(new Date(after))
      ?.getTime() ?? Infinity
  );
}

export function nextTimes(timing: Timing, after: number, count: number): number[] {
  const next = count > 0 ? nextTime(timing, after) : Infinity;
  return next === Infinity ? [] : [next, ...nextTimes(timing, next, count - 1)];
}

/** The last time before `end`, given a `first` that is. It halves the span, which may hold millions. */
export function lastTimeBefore(timing: Timing, first: number, end: number): number {
  let [last, bound] = [first, end];
  while (bound - last > SECOND_MS) {
    const middle = Math.floor((last + bound) / 2);
    const next = nextTime(timing, middle);
    if (next < end) last = next;
    else bound = middle;
  }
  const next = nextTime(timing, last);
  return next < end ? next : last;
}

export function cronFault(cron: string): string | undefined {
  // The library would take a text with a colon for a date.
  if (cron.includes(':')) return `${quote(cron)} is no cron expression. ${EXAMPLE}`;
  try {
    return nextTime({ cron, timezone: 'UTC' }, 0) === Infinity
      ? `${quote(cron)} names a day that never comes.`
      : undefined;
  } catch (error) {
    const isCount = /parts/.test(messageOf(error));
    const cause = isCount ? 'It needs five or six fields' : messageOf(error).replace(/^CronPattern: |\.$/g, '');
    return `${quote(cron)} is no cron expression: ${cause}. ${EXAMPLE}`;
  }
}

export function zoneFault(timeZone: string): string | undefined {
  try {
    new Intl.DateTimeFormat('en', { timeZone });
    return undefined;
  } catch {
    return `${quote(timeZone)} is no time zone. Give a name such as Europe/Berlin or America/New_York.`;
  }
}
