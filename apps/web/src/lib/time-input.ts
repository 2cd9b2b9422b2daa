// A `datetime-local` input has no zone, so its text is read and written in the zone that the console shows times in.
import type { Zone } from './format.ts';

export const TIME_INPUT = { type: 'datetime-local', max: '9999-12-30T00:00' };

export function toInputTime(at: string | undefined, zone: Zone): string | undefined {
  if (!at) return undefined;
  const offsetMs = zone === 'utc' ? 0 : new Date(at).getTimezoneOffset() * 60_000;
  return new Date(Date.parse(at) - offsetMs).toISOString().slice(0, 16);
}

export function fromInputTime(text: string | undefined, zone: Zone): string | undefined {
  return text ? new Date(zone === 'utc' ? `${text}Z` : text).toISOString() : undefined;
}
