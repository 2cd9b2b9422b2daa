import { type Failure, isJsonObject, type Json } from '@reweave/engine';
import { quote } from '../files/wording.ts';
import { resetAfterMs, retryAfterMs } from '../retry-after.ts';
import { wantsText } from '../values/json-schema.ts';
import { tooLarge, tryParseJson } from '../values/json-values.ts';
import { excerpt, failureMessage, MOST_RECORDED } from './excerpt.ts';
import { failureIn, overLimit, reportedFailure } from './failures.ts';
import { decode, notText, readOutput } from './read-output.ts';
import type { Answer, Step } from './step.ts';

/** It answers a write that was carried out. */
const SEE_OTHER = 303;
const CREDENTIAL_HEADERS = /cookie|authorization|token|secret|api-?key/;
/** An output keeps more than a record does, as a token in a header is often that of the next page. */
const SESSION_HEADERS = /cookie|authorization/;
/** Where error bodies keep their words, the most telling first. */
const CAUSE_FIELDS = ['failure', 'message', 'error_description', 'detail', 'error', 'errors', 'title', 'msg'];

/** With `accept`, those statuses are answers too, and the output has the status and the headers beside the body. */
export async function answerOf(response: Response, step: Step, accept?: number[]): Promise<Answer> {
  const { status, headers } = response;
  const { limits } = step.scope;
  const isSuccess = response.ok || status === SEE_OTHER;
  const bytes = await readBody(response, limits.valueBytes);
  const type = headers.get('content-type') ?? '';
  const charset = /;\s*charset\s*=\s*["']?([^\s;,"']+)/i.exec(type)?.[1] ?? 'UTF-8';
  // An error's words are worth having even if some of them do not decode.
  const text = bytes?.length === 0 ? '' : bytes && decode(bytes, charset, isSuccess);
  const shown = step.redactor.text(text ?? '');
  const headersLess = (hidden: RegExp): Record<string, string> =>
    Object.fromEntries([...headers].filter(([name]) => !hidden.test(name)));
  step.received({
    status,
    headers: headersLess(CREDENTIAL_HEADERS),
    ...(text !== undefined && { body: excerpt(shown, MOST_RECORDED) }),
  });

  if (!isSuccess && !accept?.includes(status))
    return { failure: reportedFailure(failureOf(response, shown), failureIn(text ?? '')) };
  if (!bytes) return { failure: overLimit(tooLarge('The response', limits)) };
  if (text === undefined) {
    const message = `The response cannot be read as text in the charset ${quote(charset)}. Its Content-Type is ${quote(type)}.`;
    return { failure: notText(message) };
  }
  const declared = /json/i.test(type) ? tryParseJson(text) : undefined;
  if (accept) {
    const body = declared === undefined ? readOutput(text, undefined) : declared;
    return { output: { status, headers: headersLess(SESSION_HEADERS), body } };
  }
  const fits = declared !== undefined && (typeof declared === 'string' || !wantsText(step.schema));
  return { output: fits ? declared : readOutput(text, step.schema) };
}

/** Nothing if the body passes the limit, at which the reading stops. */
async function readBody({ body }: Response, mostBytes: number): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.length;
    if (bytes > mostBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function failureOf({ status, headers }: Pick<Response, 'status' | 'headers'>, body: string): Failure {
  const location = status < 400 && headers.get('location');
  const cause = location
    ? `it redirects to ${location}. Only GET and HEAD follow redirects, and only so far, so use that URL.`
    : causeIn(body);
  const answered = { status, message: failureMessage(`HTTP ${status}`, cause, { body }) };
  const askedMs = retryAfterMs(headers);
  const waitMs = askedMs ?? resetAfterMs(headers);
  if (status === 429 || (status === 403 && waitMs !== undefined))
    return { ...answered, kind: 'RATE_LIMIT', didNothing: true, retryAfterMs: waitMs };
  // A proxy can answer 503 after the service behind it has acted. Only a service that turns work away names a wait.
  if (status === 503)
    return { ...answered, kind: 'OVERLOADED', didNothing: askedMs !== undefined, retryAfterMs: askedMs };
  return { ...answered, kind: 'ACTION_FAILED', retryable: status < 500 && status !== 408 ? false : undefined };
}

export function causeIn(body: string): string {
  const wordsOf = (value: Json | undefined, depth: number): string | undefined => {
    if (typeof value === 'string') return value.trim() || undefined;
    if (depth === 0) return undefined;
    if (Array.isArray(value)) return wordsOf(value[0], depth - 1);
    return isJsonObject(value)
      ? CAUSE_FIELDS.map((field) => wordsOf(value[field], depth - 1)).find(Boolean)
      : undefined;
  };
  const title = /<title[^<>]*>([^<]+)</i.exec(body)?.[1];
  return (wordsOf(tryParseJson(body), 4) ?? title ?? body).trim();
}
