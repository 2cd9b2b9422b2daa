const SECOND_MS = 1000;
const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;

const UNITS = [
  { name: 'd', ms: DAY_MS },
  { name: 'h', ms: HOUR_MS },
  { name: 'm', ms: MINUTE_MS },
  { name: 's', ms: SECOND_MS },
];

/** The whole units in a span, largest first: `['1h', '0m', '5s']`. */
function unitsOf(ms: number): string[] {
  return UNITS.filter((unit) => ms >= unit.ms).map((unit, index, units) => {
    const rest = ms % (units[index - 1]?.ms ?? Number.POSITIVE_INFINITY);
    return `${Math.floor(rest / unit.ms)}${unit.name}`;
  });
}

export function formatDuration(ms: number): string {
  if (ms < SECOND_MS) return `${Math.max(0, Math.floor(ms))}ms`;
  if (ms < 10 * SECOND_MS) return `${Math.floor(ms / 100) / 10}s`;
  return unitsOf(ms)
    .slice(0, 2)
    .filter((unit) => !unit.startsWith('0'))
    .join(' ');
}

export function formatRelative(at: number, now: number): string {
  const [largest] = unitsOf(Math.abs(now - at));
  if (!largest) return 'just now';
  return at < now ? `${largest} ago` : `in ${largest}`;
}

export function formatCountdown(at: number, now: number): string {
  return at > now ? `in ${formatDuration(Math.ceil((at - now) / SECOND_MS) * SECOND_MS)}` : 'now';
}

export type Zone = 'local' | 'utc';

const STYLES = {
  exact: { dateStyle: 'medium', timeStyle: 'long' },
  day: { month: 'short', day: 'numeric' },
  minute: { hour: '2-digit', minute: '2-digit' },
  second: { hour: '2-digit', minute: '2-digit', second: '2-digit' },
  millisecond: { hour: '2-digit', minute: '2-digit', second: '2-digit', fractionalSecondDigits: 3 },
} as const satisfies Record<string, Intl.DateTimeFormatOptions>;

type TimeStyle = keyof typeof STYLES;

// Making a formatter costs far more than using one, and a scrolling list formats hundreds of times a second.
const formatters = new Map<string, Intl.DateTimeFormat>();

export function formatTime(at: number | string, style: TimeStyle, zone: Zone): string {
  const key = `${style} ${zone}`;
  const timeZone = zone === 'utc' ? 'UTC' : undefined;
  const formatter =
    formatters.get(key) ?? new Intl.DateTimeFormat('en', { ...STYLES[style], hourCycle: 'h23', timeZone });
  formatters.set(key, formatter);
  return formatter.format(new Date(at));
}

/** A model call often costs a fraction of a cent, so small sums keep two significant digits. */
export function formatUsd(usd: number): string {
  const digits = usd > 0 && usd < 0.1 ? { minimumSignificantDigits: 2, maximumSignificantDigits: 2 } : {};
  return usd.toLocaleString('en', { style: 'currency', currency: 'USD', ...digits });
}

/** A model with no price adds nothing to a sum, which is then only a lower bound. */
export function formatCost(usd: number, known: boolean): string {
  if (known) return formatUsd(usd);
  return usd > 0 ? `${formatUsd(usd)} or more` : 'Unknown';
}

export function formatNumber(value: number): string {
  return value.toLocaleString('en');
}

export function formatShare(part: number, whole: number): string {
  if (whole <= 0) return '–';
  const percent = Math.round((100 * part) / whole);
  if (percent === 100 && part < whole) return '>99%';
  return percent === 0 && part > 0 ? '<1%' : `${percent}%`;
}

export function formatMultiple(multiple: number): string {
  return `${Number(multiple.toFixed(1))}×`;
}

export function plural(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Names for a `Sentence`: "`a`, `b` and 3 more". */
export function listNames(names: readonly string[], most = 8): string {
  const distinct = [...new Set(names)];
  const rest = distinct.length > most ? [`${formatNumber(distinct.length - most)} more`] : [];
  return new Intl.ListFormat('en-GB').format([...distinct.slice(0, most).map((name) => `\`${name}\``), ...rest]);
}

/** Keeps both ends, as generated ids differ at the end. */
export function shorten(text: string, length: number): string {
  const letters = [...text];
  if (letters.length <= length) return text;
  const tail = Math.floor((length - 1) / 2);
  return `${letters.slice(0, length - 1 - tail).join('')}…${letters.slice(-tail).join('')}`;
}

/** The end of an id, where ids differ. A search finds the run by it. */
export function shortId(id: string): string {
  return `…${id.slice(-7)}`;
}
