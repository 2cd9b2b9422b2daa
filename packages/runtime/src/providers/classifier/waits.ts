import type { Complaint } from './complaint.ts';

const UNITS: [RegExp, number][] = [
  [/^(ms|milli)/, 1],
  [/^[uµn]s/, 0],
  [/^s/, 1_000],
  [/^m/, 60_000],
  [/^h/, 3_600_000],
  [/^d/, 86_400_000],
];

const SPAN =
  /(\d+(?:\.\d+)?) ?([uµnm]s|milliseconds?|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?)(?![a-z])/g;
const IN_PROSE = new RegExp(
  `(?:(?:try again|retry|resets?|available again) (?:in|after)|wait(?: for)?|retry[ _-]?(?:delay|after):) (?:about |~)?((?:${SPAN.source}(?:,? (?:and )?)?)+)`,
);

/** Numbers from here up are moments, in seconds or milliseconds since 1970. Smaller ones are seconds to wait. */
const EPOCH_SECONDS = 1e9;
const EPOCH_MS = 1e12;

/** `6m0s`, `644ms`, `1 minute 30 seconds`. */
function durationMs(text: string): number | undefined {
  const spans = [...text.matchAll(SPAN)];
  if (spans.length === 0) return undefined;
  return spans.reduce(
    (sum, [, amount, unit = '']) => sum + Number(amount) * (UNITS.find(([name]) => name.test(unit))?.[1] ?? 0),
    0,
  );
}

function numberIn(text = ''): number | undefined {
  return /^\d+(\.\d+)?$/.test(text.trim()) ? Number(text) : undefined;
}

/** Seconds, a duration, a date or a Unix time. A moment is measured on the provider's clock where the reply gives it. */
function headerMs(value: string | undefined, { headers }: Complaint): number | undefined {
  if (!value) return undefined;
  const number = numberIn(value);
  if (number !== undefined && number < EPOCH_SECONDS) return number * 1_000;
  if (number === undefined && !/\d:\d/.test(value)) return value.startsWith('-') ? undefined : durationMs(value);
  const moment = number === undefined ? Date.parse(value) : number * (number < EPOCH_MS ? 1_000 : 1);
  return Number.isNaN(moment) ? undefined : Math.max(0, moment - (Date.parse(headers.date ?? '') || Date.now()));
}

/** Each bucket has a header for what remains and one for its reset. Only a bucket that is spent is waited for. */
function spentBucketMs(complaint: Complaint): number | undefined {
  const { headers } = complaint;
  const waits = Object.keys(headers)
    .filter((name) => /rate-?limit.*reset/.test(name))
    .filter((name) => Number(headers[name.replace('reset', 'remaining')] ?? (complaint.status === 429 ? 0 : 1)) <= 0)
    .flatMap((name) => headerMs(headers[name], complaint) ?? []);
  return waits.length > 0 ? Math.max(...waits) : undefined;
}

/** The most exact first. */
const SOURCES: ((complaint: Complaint) => number | undefined)[] = [
  ({ headers }) => numberIn(headers['retry-after-ms'] ?? headers['x-ms-retry-after-ms']),
  (complaint) => headerMs(complaint.headers['retry-after'], complaint),
  ({ text }) => durationMs(/^retryDelay: (.*)/m.exec(text)?.[1] ?? ''),
  ({ text }) => durationMs(IN_PROSE.exec(text.toLowerCase())?.[1] ?? ''),
  (complaint) =>
    headerMs(/^(?:retry_?after(?:_?seconds)?|estimated_time): (.*)/im.exec(complaint.text)?.[1], complaint),
  spentBucketMs,
];

export function statedWaitMs(complaint: Complaint): number | undefined {
  const waitMs = SOURCES.map((source) => source(complaint)).find((value) => Number.isFinite(value));
  return waitMs === undefined ? undefined : Math.round(waitMs);
}
