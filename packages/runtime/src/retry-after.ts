import { parseDuration } from './files/units.ts';

const RESET_HEADERS = ['x-ratelimit-reset-after', 'x-ratelimit-reset', 'x-rate-limit-reset', 'ratelimit-reset'];
const REMAINING_HEADERS = ['x-ratelimit-remaining', 'x-rate-limit-remaining', 'ratelimit-remaining'];
/** A number from here on is a time and not a wait: in seconds since 1970, or from the second on in milliseconds. */
const [EPOCH_SECONDS, EPOCH_MS] = [1e9, 1e12];

/** The wait that a response asks for in `Retry-After`. */
export function retryAfterMs(headers: Headers): number | undefined {
  return waitIn('retry-after', headers);
}

/** The wait until a rate limit is reset, unless the response says that some of it is left. */
export function resetAfterMs(headers: Headers): number | undefined {
  if (REMAINING_HEADERS.some((name) => Number(headers.get(name)) > 0)) return undefined;
  return RESET_HEADERS.map((name) => waitIn(name, headers)).find((waitMs) => waitMs !== undefined);
}

function waitIn(name: string, headers: Headers): number | undefined {
  const header = headers.get(name) ?? '';
  // A time is by the server's clock, which may not agree with ours.
  const until = (time: number): number => time - (Date.parse(headers.get('date') ?? '') || Date.now());
  let waitMs = /\d:\d\d/.test(header) ? until(Date.parse(header)) : Number.NaN;
  if (/^(\d+(\.\d+)?(h|m|s|ms))+$/.test(header)) waitMs = parseDuration(header);
  else if (/^\d+(\.\d+)?$/.test(header)) {
    const number = Number(header);
    waitMs = number < EPOCH_SECONDS ? number * 1000 : until(number < EPOCH_MS ? number * 1000 : number);
  }
  return Number.isFinite(waitMs) ? Math.max(0, Math.ceil(waitMs)) : undefined;
}
