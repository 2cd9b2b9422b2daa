import { type Failure, type HttpAction, isJsonObject, type Json, ReweaveError, stringifyJson } from '@reweave/engine';
import { messageOf } from '../files/wording.ts';
import { renderJson, renderTexts } from '../templates/render.ts';
import { renderUrl } from '../templates/render-url.ts';
import { asText, tooLarge } from '../values/json-values.ts';
import { interrupted, overLimit } from './failures.ts';
import { answerOf, readBody } from './http-response.ts';
import type { Answer, Prepared, Step } from './step.ts';

const CONNECTING_CALLS = ['connect', 'getaddrinfo'];
const CONNECTING_CODES =
  /^(UND_ERR_CONNECT_TIMEOUT|ERR_SSL_WRONG_VERSION_NUMBER|ERR_TLS_CERT.*|.*CERT_.*|.*_CERT|UNABLE_TO_VERIFY.*)$/;

export function prepareHttp(action: HttpAction, step: Step): Prepared {
  const { scope, context } = step;
  const { method } = action;
  const url = renderUrl(action.url, scope);
  const written = renderTexts(action.headers ?? {}, scope);
  const body = action.body === undefined ? undefined : renderJson(action.body, scope);

  const headers = headersOf(written);
  if (!headers.has('idempotency-key')) headers.set('idempotency-key', context.idempotencyKey);
  if (body !== undefined && typeof body !== 'string' && !headers.has('content-type'))
    headers.set('content-type', 'application/json');
  // After a redirect of a write nobody could tell whether a failure to connect had done nothing.
  const redirect = method === 'GET' || method === 'HEAD' ? 'follow' : 'manual';
  const request = new Request(url, { method, headers, redirect, body: encode(body, headers) });
  return {
    describe: () => ({
      http: { method, url, headers: written, ...(body !== undefined && { body }) },
    }),
    start: (signal) => send(request, step, signal),
  };
}

function headersOf(written: Record<string, string>): Headers {
  const headers = new Headers();
  for (const [name, value] of Object.entries(written)) {
    if (/[\r\n\0]/.test(value.trim()))
      throw new ReweaveError('BAD_USER_INPUT', `The header ${name} would hold a line break, which is refused.`);
    // A header is bytes. Other scripts go as UTF-8.
    headers.append(name, Buffer.from(value.trim()).toString('latin1'));
  }
  return headers;
}

function encode(body: Json | undefined, headers: Headers): string | undefined {
  if (body === undefined || typeof body === 'string') return body;
  const isForm = isJsonObject(body) && /x-www-form-urlencoded/i.test(headers.get('content-type') ?? '');
  if (!isForm) return stringifyJson(body);
  return new URLSearchParams(
    Object.entries(body).map(([name, value]): [string, string] => [name, asText(value)]),
  ).toString();
}

async function send(request: Request, step: Step, signal: AbortSignal): Promise<Answer> {
  const { limits } = step.scope;
  try {
    const response = await fetch(request, { signal });
    const text = await readBody(response, limits.valueBytes);
    if (text === undefined && response.ok) return { failure: overLimit(tooLarge('The response', limits)) };
    return answerOf(response, text ?? '', step.schema);
  } catch (error) {
    return { failure: signal.aborted ? interrupted(signal, true) : lost(error, new URL(request.url).host) };
  }
}

function lost(error: unknown, host: string): Failure {
  const { cause = error } = error as Error;
  // A host with several addresses fails with one error for each.
  const causes: NodeJS.ErrnoException[] = cause instanceof AggregateError ? cause.errors : [cause];
  const neverConnected = causes.every(
    ({ syscall = '', code = '', message }) =>
      CONNECTING_CALLS.includes(syscall) || CONNECTING_CODES.test(code) || message === 'bad port',
  );
  const why = messageOf(causes[0]).trim();
  if (neverConnected) return { kind: 'ACTION_FAILED', message: `Cannot connect to ${host}: ${why}.`, didNothing: true };
  return {
    kind: 'OUTCOME_UNKNOWN',
    message: `The connection to ${host} was lost (${why}), so the request may have been carried out.`,
  };
}
