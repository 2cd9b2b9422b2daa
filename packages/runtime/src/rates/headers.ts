// What the headers of a reply say of a rate limit.

/** Names are in lower case. */
export type HeaderFields = Record<string, string>;

/** One of a service's limits, as it stands after a call. */
export interface Quota {
  remaining?: number;
  resetMs?: number;
  /** It counts calls, and not their tokens. */
  countsCalls: boolean;
  /** It refills steadily, as those of OpenAI and Anthropic do, so `resetMs` is the time until it is full. */
  refills: boolean;
}

const UNITS: [RegExp, number][] = [
  [/^(ms|milli)/, 1],
  [/^[uµn]s/, 0],
  [/^s/, 1_000],
  [/^m/, 60_000],
  [/^h/, 3_600_000],
  [/^d/, 86_400_000],
];

export const SPAN =
  /(\d+(?:\.\d+)?) ?([uµnm]s|milliseconds?|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?)(?![a-z])/g;

/** Numbers from here up are moments, in seconds or milliseconds since 1970. Smaller ones are seconds to wait. */
const EPOCH_SECONDS = 1e9;
const EPOCH_MS = 1e12;

/** `6m0s`, `644ms`, `1 minute 30 seconds`. */
export function durationMs(text: string): number | undefined {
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

/** The server's clock may not agree with ours. `Date` has whole seconds, so within that second ours is the better guess. */
function serverTime({ date = '' }: HeaderFields): number {
  const [stated, now] = [Date.parse(date), Date.now()];
  return now < stated || now >= stated + 1_000 ? stated : now;
}

/** Seconds, a duration, a date or a Unix time. */
export function waitMsIn(value: string | undefined, headers: HeaderFields): number | undefined {
  if (!value || value.startsWith('-')) return undefined;
  const number = numberIn(value);
  let waitMs: number | undefined;
  if (number === undefined) waitMs = /\d:\d/.test(value) ? Date.parse(value) - serverTime(headers) : durationMs(value);
  else if (number < EPOCH_SECONDS) waitMs = number * 1_000;
  else waitMs = number * (number < EPOCH_MS ? 1_000 : 1) - serverTime(headers);
  return waitMs !== undefined && Number.isFinite(waitMs) ? Math.max(0, Math.round(waitMs)) : undefined;
}

/** The wait that a reply asks for outright. */
export function retryAfterMs(headers: HeaderFields): number | undefined {
  const exactMs = numberIn(headers['retry-after-ms'] ?? headers['x-ms-retry-after-ms']);
  return exactMs ?? waitMsIn(headers['retry-after'], headers);
}

/** `RateLimit` in the IETF's drafts: `limit=10, remaining=3, reset=1`, or later `"burst";r=3;t=1, "day";r=90;t=600`. */
function combinedQuotas(headers: HeaderFields): Quota[] {
  const { ratelimit: field = '' } = headers;
  return (/;\s*r=/.test(field) ? field.split(',') : [field]).filter(Boolean).map((item) => ({
    remaining: numberIn(/\b(?:r|remaining)=([\d.]+)/.exec(item)?.[1]),
    resetMs: waitMsIn(/\b(?:t|reset)=([\d.]+)/.exec(item)?.[1], headers),
    countsCalls: true,
    refills: false,
  }));
}

/** Other services have, for each limit, a header for what remains and one for its reset, named alike. */
export function quotasOf(headers: HeaderFields): Quota[] {
  const stems = Object.keys(headers)
    .filter((name) => /rate-?limit.*(reset|remaining)/.test(name))
    .map((name) => name.replace(/reset(-after)?|remaining/, '*'));
  const paired = [...new Set(stems)].map((stem) => {
    const field = (word: string): string | undefined => headers[stem.replace('*', word)];
    return {
      remaining: numberIn(field('remaining')?.replace(/^-\d+$/, '0')),
      resetMs: waitMsIn(field('reset-after') ?? field('reset'), headers),
      countsCalls: !stem.includes('tokens'),
      refills: /requests|tokens/.test(stem),
    };
  });
  return [...combinedQuotas(headers), ...paired];
}

/** The wait until every limit that is spent is reset. A refusal's is taken to be spent unless it says otherwise. */
export function resetAfterMs(headers: HeaderFields, isRefusal: boolean): number | undefined {
  const waits = quotasOf(headers)
    .filter(({ remaining = isRefusal ? 0 : 1 }) => remaining < 1)
    .flatMap(({ resetMs }) => resetMs ?? []);
  return waits.length > 0 ? Math.max(...waits) : undefined;
}
