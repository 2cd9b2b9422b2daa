import { DAY_MS, MINUTE_MS } from '../timers.ts';
import type { ZonedTime } from './dates.ts';

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const DAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const DIRECTIVE = /%([-_0^#:]*)(\d{0,3})[EO]?(.)/g;

const COMPOSED: Record<string, string> = {
  c: '%-m/%-d/%Y, %-I:%M:%S %p',
  D: '%m/%d/%y',
  F: '%Y-%m-%d',
  h: '%b',
  r: '%I:%M:%S %p',
  R: '%H:%M',
  T: '%H:%M:%S',
  v: '%e-%^b-%Y',
  x: '%-m/%-d/%Y',
  X: '%-I:%M:%S %p',
  '+': '%a %b %e %H:%M:%S %Z %Y',
};

/** A text, or a number with its usual width and padding. */
type Field = string | [value: number, width: number, padding?: string];

function fieldsOf({ wall, offsetMinutes, zone }: ZonedTime, flags: string, width: number): Record<string, Field> {
  const [year, day, weekday, hour] = [wall.getUTCFullYear(), wall.getUTCDate(), wall.getUTCDay(), wall.getUTCHours()];
  const daysIntoYear = (date: Date): number => Math.round((date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY_MS);
  const weekOf = (firstDay: number): number =>
    Math.floor((daysIntoYear(wall) + 7 - ((weekday + 7 - firstDay) % 7)) / 7);
  // An ISO week belongs to the year of its Thursday.
  const thursday = new Date(wall.getTime() + (4 - (weekday || 7)) * DAY_MS);
  const [month = '', dayName = ''] = [MONTHS[wall.getUTCMonth()], DAYS[weekday]];
  const clock = new Date(Math.abs(offsetMinutes) * MINUTE_MS).toISOString().slice(11, 16);
  const offset = (offsetMinutes < 0 ? '-' : '+') + (flags.includes(':') ? clock : clock.replace(':', ''));
  const fraction = String(wall.getUTCMilliseconds()).padStart(3, '0');
  return {
    ...{ Y: [year, 4], y: [year % 100, 2], C: [Math.floor(year / 100), 2] },
    ...{ m: [wall.getUTCMonth() + 1, 2], B: month, b: month.slice(0, 3) },
    ...{ d: [day, 2], e: [day, 2, ' '], j: [daysIntoYear(wall) + 1, 3] },
    q: (day < 11 || day > 13 ? ['th', 'st', 'nd', 'rd'][day % 10] : undefined) ?? 'th',
    ...{ A: dayName, a: dayName.slice(0, 3), u: [weekday || 7, 1], w: [weekday, 1] },
    ...{ U: [weekOf(0), 2], W: [weekOf(1), 2], V: [Math.floor(daysIntoYear(thursday) / 7) + 1, 2] },
    ...{ G: [thursday.getUTCFullYear(), 4], g: [thursday.getUTCFullYear() % 100, 2] },
    ...{ H: [hour, 2], k: [hour, 2, ' '], I: [hour % 12 || 12, 2], l: [hour % 12 || 12, 2, ' '] },
    ...{ p: hour < 12 ? 'AM' : 'PM', P: hour < 12 ? 'am' : 'pm' },
    ...{ M: [wall.getUTCMinutes(), 2], S: [wall.getUTCSeconds(), 2], L: fraction },
    N: fraction.padEnd(width || 9, '0').slice(0, width || 9),
    s: [Math.floor(wall.getTime() / 1000) - offsetMinutes * 60, 1],
    ...{ z: offset, Z: zone ?? offset, t: '\t', n: '\n', '%': '%' },
  } as Record<string, Field>;
}

/** Liquid's date formats. Its own goes through the machine's zone and language. */
export function strftime(moment: ZonedTime, format: string): string {
  return format.replace(DIRECTIVE, (whole, flags: string, width: string, code: string) => {
    const composed = COMPOSED[code];
    const field = composed ? strftime(moment, composed) : fieldsOf(moment, flags, Number(width))[code];
    if (field === undefined) return whole;
    const [value, usualWidth, usualPadding = '0'] = typeof field === 'string' ? [field, 0, ' '] : field;
    const padding = flags.includes('_') ? ' ' : flags.includes('0') ? '0' : usualPadding;
    const text = String(value).padStart(flags.includes('-') ? 0 : Number(width) || usualWidth, padding);
    if (flags.includes('#') && text === text.toUpperCase()) return text.toLowerCase();
    return /[#^]/.test(flags) ? text.toUpperCase() : text;
  });
}
