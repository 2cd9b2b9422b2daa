import { MINUTE_MS } from '../timers.ts';
import { asText, nameOf } from '../values/json-values.ts';

const ISO =
  /^(\d{4})[-/](\d\d?)(?:[-/](\d\d?))?(?:[T ](\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$/i;
/** As in `1 March 2027`, `Mar 1, 2027` and the dates of mail and HTTP. The day and the month cannot be confused. */
const SPELLED = /^(?:[a-z]+,? )?(?:(\d\d?) [a-z]{3,9}\.?|[a-z]{3,9}\.? (\d\d?)),? \d{4}\b/i;
const ZONE_AT_END = /(\b(GMT|UTC?|[ECMP][SD]T|Z)|[+-]\d\d:?\d\d)( \(.*\))?$/i;
const OFFSET = /^(?:GMT|UTC)?([+-])(\d\d):?(\d\d)?(?::\d\d)?$/;

/** A time as the clocks of one zone show it. The UTC fields of `wall` are that reading. */
export interface ZonedTime {
  wall: Date;
  /** East of UTC. */
  offsetMinutes: number;
  zone?: string;
}

function minutesOf(offset: string): number {
  const [, sign, hours = 0, minutes = 0] = OFFSET.exec(offset) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}

/** A zone is a name, an offset, or Liquid's minutes west of UTC. */
function offsetAt(time: number, zone: unknown): number {
  if (zone === undefined || zone === null) return 0;
  if (typeof zone === 'number') return -zone;
  if (OFFSET.test(asText(zone))) return minutesOf(asText(zone));
  const format = new Intl.DateTimeFormat('en-US', { timeZone: asText(zone), timeZoneName: 'longOffset' });
  return minutesOf(format.formatToParts(time).find(({ type }) => type === 'timeZoneName')?.value ?? '');
}

/** `zoned` says whether `time` is an instant, or else only what a clock reads. */
function read(text: string, now: number): { time: number; zoned: boolean } | undefined {
  if (text === 'now' || text === 'today') return { time: now, zoned: true };
  // 20270301 was hardly meant as seconds since 1970.
  if (/^-?\d+(\.\d+)?$/.test(text))
    return /^(19|20)\d\d[01]\d[0-3]\d$/.test(text) ? undefined : { time: Math.round(Number(text) * 1000), zoned: true };
  const [, year, month = '', day = '1', hour = '0', minute = '00', second = '00', fraction = '0', offset] =
    ISO.exec(text) ?? [];
  if (year) {
    const two = (digits: string): string => digits.padStart(2, '0');
    const date = `${year}-${two(month)}-${two(day)}`;
    if (new Date(date).getUTCDate() !== Number(day)) return undefined;
    const time = Date.parse(`${date}T${two(hour)}:${minute}:${second}.${fraction}Z`);
    return { time: time - minutesOf(offset ?? '') * MINUTE_MS, zoned: offset !== undefined };
  }
  const [date, dayFirst, dayLast] = SPELLED.exec(text) ?? [];
  if (!date || new Date(`${date} UTC`).getUTCDate() !== Number(dayFirst ?? dayLast)) return undefined;
  const zoned = ZONE_AT_END.test(text);
  return { time: Date.parse(zoned ? text : `${text} UTC`), zoned };
}

/** In UTC unless a zone is given. A date or time that names no zone itself is taken to be in that one, and never moves. */
export function momentOf(value: unknown, zone: unknown, now: number): ZonedTime {
  const { time = Number.NaN, zoned } = read(asText(value).trim(), now) ?? {};
  const year = new Date(time).getUTCFullYear();
  if (!(year >= 0 && year <= 9999))
    throw new Error(
      `${nameOf(value)} is not a date. Expected one such as 2027-03-01 or 2027-03-01T09:30:00Z, or seconds since 1970`,
    );
  const offsetMinutes = offsetAt(zoned ? time : time - offsetAt(time, zone) * MINUTE_MS, zone);
  const wall = new Date(zoned ? time + offsetMinutes * MINUTE_MS : time);
  return { wall, offsetMinutes, zone: typeof zone === 'number' ? undefined : asText(zone ?? 'UTC') };
}
