import type { Failure, FailureKind, Json } from '@reweave/engine';
import { retryAfterMs } from '../retry-after.ts';
import { wantsText } from '../values/json-schema.ts';
import { tryParseJson } from '../values/json-values.ts';
import { failureIn, reportedFailure } from './failures.ts';
import { readOutput } from './read-output.ts';
import type { Answer } from './step.ts';

/** The statuses that say that nothing was done. */
const REFUSALS: Record<number, FailureKind> = { 429: 'RATE_LIMIT', 503: 'OVERLOADED' };
/** It answers a write that was carried out. */
const SEE_OTHER = 303;

/** Nothing if the body passes the limit, at which the reading stops. */
export async function readBody({ body }: Response, mostBytes: number): Promise<string | undefined> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.length;
    if (bytes > mostBytes) return undefined;
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

export function answerOf(response: Response, text: string, schema: Json | undefined): Answer {
  if (!response.ok && response.status !== SEE_OTHER)
    return { failure: reportedFailure(failureOf(response, text), failureIn(text)) };
  const declared = /json/i.test(response.headers.get('content-type') ?? '') ? tryParseJson(text) : undefined;
  const fits = declared !== undefined && (typeof declared === 'string' || !wantsText(schema));
  return { output: fits ? declared : readOutput(text, schema) };
}

function failureOf({ status, headers }: Response, text: string): Failure {
  const location = status < 400 && headers.get('location');
  const said = location
    ? `it redirects to ${location}. Only GET and HEAD follow redirects, so use that URL.`
    : text.trim();
  const message = `HTTP ${status}${said ? `: ${said}` : '.'}`;
  const kind = REFUSALS[status];
  if (kind) return { kind, message, didNothing: true, retryAfterMs: retryAfterMs(headers) };
  return { kind: 'ACTION_FAILED', message, retryable: status < 500 && status !== 408 ? false : undefined };
}
