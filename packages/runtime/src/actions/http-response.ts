import querystring from 'node:querystring';
import { type Failure, isJsonObject, type Json } from '@reweave/engine';
import { quote } from '../files/wording.ts';
import { resetAfterMs, retryAfterMs } from '../rates/headers.ts';
import { wantsText } from '../values/json-schema.ts';
import { tryParseJson } from '../values/json-values.ts';
import { excerpt, failureMessage, MOST_RECORDED } from './excerpt.ts';
import { failureIn, overLimit, reportedFailure } from './failures.ts';
import { JSON_TYPE } from './http-body.ts';
import { keepFile } from './keep-file.ts';
import { type Gathered, OutputBytes } from './output-bytes.ts';
import { readOutput } from './read-output.ts';
import type { Answer, Step } from './step.ts';

/** It answers a write that was carried out. */
const SEE_OTHER = 303;
const IN_WORDS = /^text\/|json|xml/i;
const CREDENTIAL_HEADERS = /cookie|authorization|token|secret|api-?key/;
/** An output keeps more than a record does, as a token in a header is often that of the next page. */
const SESSION_HEADERS = /cookie|authorization/;
/** Where error bodies keep their words, the most telling first. */
const CAUSE_FIELDS = ['failure', 'message', 'error_description', 'detail', 'error', 'errors', 'title', 'msg'];

export const isRead = (method: string): boolean => method === 'GET' || method === 'HEAD';

/** With `accept`, those statuses are answers too, and the output has the status and the headers beside the body. */
export async function answerOf(response: Response, step: Step, method: string, accept?: number[]): Promise<Answer> {
  const { status, headers } = response;
  const isSuccess = response.ok || (status === SEE_OTHER && !isRead(method));
  const isAnswer = isSuccess || accept?.includes(status);
  const type = headers.get('content-type') ?? '';
  const charset = /;\s*charset\s*=\s*["']?([^\s;,"']+)/i.exec(type)?.[1] ?? 'UTF-8';
  const asText = wantsText(step.schema);
  // An error's words are worth having even if some of them do not decode.
  const expected = {
    type,
    charset,
    wantsText: asText || !isAnswer,
    isLenient: !isSuccess && (!isAnswer || IN_WORDS.test(type)),
  };
  const body = await readBody(response, new OutputBytes('The response', step.services.settings.limits, expected));
  const text = 'text' in body ? body.text : undefined;
  const shown = step.redactor.text(text ?? '');
  const headersLess = (hidden: RegExp): Record<string, string> =>
    Object.fromEntries([...headers].filter(([name]) => !hidden.test(name)));
  step.received({
    status,
    headers: headersLess(CREDENTIAL_HEADERS),
    ...(text !== undefined && { body: excerpt(shown, MOST_RECORDED) }),
  });

  if (!isAnswer) return { failure: reportedFailure(failureOf(response, shown), failureIn(text ?? '')) };
  if ('refusal' in body) return { failure: overLimit(body.refusal) };
  const outputOf = (value: Json): Json =>
    accept ? { status, headers: headersLess(SESSION_HEADERS), body: value } : value;
  if ('file' in body) {
    if (asText || JSON_TYPE.test(type)) {
      const message = `The response cannot be read as text in the charset ${quote(charset)}. Its Content-Type is ${quote(type)}.`;
      return { failure: overLimit(message) };
    }
    const kept = await keepFile(step, body.file, { type, name: fileNameOf(response) });
    return 'failure' in kept ? kept : { output: outputOf(kept.output) };
  }
  const declared = /json/i.test(type) ? tryParseJson(body.text) : undefined;
  if (declared === undefined && isSuccess && JSON_TYPE.test(type) && !asText && body.text.trim() !== '') {
    const unreadable =
      'The response is declared as JSON, and is not valid JSON. To take it as text, give the node the schema { type: string }.';
    return { output: outputOf(body.text), unreadable };
  }
  const fits = declared !== undefined && (typeof declared === 'string' || !asText);
  return { output: outputOf(fits ? declared : readOutput(body.text, accept ? undefined : step.schema)) };
}

async function readBody({ body, headers }: Response, bytes: OutputBytes): Promise<Gathered> {
  const announced = headers.has('content-encoding') ? 0 : Number(headers.get('content-length')) || 0;
  for await (const chunk of body ?? []) if (!bytes.add(chunk, announced)) break;
  return bytes.end();
}

/** The name that its sender gives it, or else the end of its URL, if that has an extension. */
function fileNameOf({ headers, url }: Response): string | undefined {
  const disposition = Buffer.from(headers.get('content-disposition') ?? '', 'latin1').toString();
  const [, quoted, bare] = /;\s*filename\s*=\s*(?:"([^"]*)"|([^\s;]+))/i.exec(disposition) ?? [];
  const encoded = /;\s*filename\*\s*=\s*utf-8'[^']*'([^\s;]+)/i.exec(disposition)?.[1];
  const last = URL.parse(url)?.pathname.split('/').at(-1);
  if (encoded) return querystring.unescape(encoded);
  return quoted ?? bare ?? (last?.includes('.') ? querystring.unescape(last) : undefined);
}

/** The words of an error body that holds nothing else, which need not be quoted twice. */
function unwrapped(value: Json | undefined): string | undefined {
  if (typeof value === 'string') return value;
  const [only, ...others] = isJsonObject(value) ? Object.entries(value) : [];
  return only && others.length === 0 && CAUSE_FIELDS.includes(only[0]) ? unwrapped(only[1]) : undefined;
}

export function failureOf({ status, headers }: Pick<Response, 'status' | 'headers'>, body: string): Failure {
  const location = status < 400 && headers.get('location');
  const cause = location
    ? `it redirects to ${location}. Only GET and HEAD follow redirects, and only so far, so use that URL.`
    : causeIn(body);
  const answered = {
    status,
    message: failureMessage(`HTTP ${status}`, cause, { body: unwrapped(tryParseJson(body)) ?? body }),
  };
  const fields = Object.fromEntries(headers);
  const askedMs = retryAfterMs(fields);
  const waitMs = askedMs ?? resetAfterMs(fields, true);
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
