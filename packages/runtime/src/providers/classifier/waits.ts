import { durationMs, resetAfterMs, retryAfterMs, SPAN, waitMsIn } from '../../rates/headers.ts';
import type { Complaint } from './complaint.ts';

const IN_PROSE = new RegExp(
  `(?:(?:try again|retry|resets?|available again) (?:in|after)|wait(?: for)?|retry[ _-]?(?:delay|after):) (?:about |~)?((?:${SPAN.source}(?:,? (?:and )?)?)+)`,
);

/** The most exact first. */
const SOURCES: ((complaint: Complaint) => number | undefined)[] = [
  ({ headers }) => retryAfterMs(headers),
  ({ text }) => durationMs(/^retryDelay: (.*)/m.exec(text)?.[1] ?? ''),
  ({ text }) => durationMs(IN_PROSE.exec(text.toLowerCase())?.[1] ?? ''),
  ({ text, headers }) => waitMsIn(/^(?:retry_?after(?:_?seconds)?|estimated_time): (.*)/im.exec(text)?.[1], headers),
  ({ headers, status }) => resetAfterMs(headers, status === 429),
];

export function statedWaitMs(complaint: Complaint): number | undefined {
  const waitMs = SOURCES.map((source) => source(complaint)).find((value) => Number.isFinite(value));
  return waitMs === undefined ? undefined : Math.round(waitMs);
}
