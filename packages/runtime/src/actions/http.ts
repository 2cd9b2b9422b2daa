import { type Failure, type FileValue, type HttpAction, ReweaveError } from '@reweave/engine';
import { messageOf } from '../files/wording.ts';
import { httpFetch } from '../http-fetch.ts';
import { routeOf } from '../rates/http-route.ts';
import { renderTexts } from '../templates/render.ts';
import { renderUrl } from '../templates/render-url.ts';
import { cannotStart, interrupted } from './failures.ts';
import { renderBody } from './http-body.ts';
import { atPace, type Sent } from './http-pace.ts';
import { answerOf, isRead } from './http-response.ts';
import { unreadableFile } from './keep-file.ts';
import type { Prepared, Step } from './step.ts';

const CONNECTING_CALLS = ['connect', 'getaddrinfo'];
const CONNECTING_CODES =
  /^(UND_ERR_CONNECT_TIMEOUT|ERR_SSL_WRONG_VERSION_NUMBER|ERR_TLS_CERT.*|.*CERT_.*|.*_CERT|UNABLE_TO_VERIFY.*)$/;
const CONNECTING_MESSAGES = /^(bad port$|Proxy response \(\d+\)|Client network socket disconnected before secure TLS)/;
const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 20;

interface Request {
  url: URL;
  method: string;
  headers: [string, string][];
  body?: string | Buffer<ArrayBuffer>;
  accept?: number[];
}

export function prepareHttp(action: HttpAction, step: Step): Prepared {
  const { scope, context } = step;
  const { method, accept } = action;
  const url = renderUrl(action.url, scope);
  const headers = renderTexts(action.headers ?? {}, scope);
  const header = (wanted: string): string | undefined =>
    Object.entries(headers).find(([name]) => name.toLowerCase() === wanted)?.[1];
  const body = action.body === undefined ? undefined : renderBody(action.body, header('content-type'), scope);
  if (body?.type && header('content-type') === undefined) headers['Content-Type'] = body.type;
  if (header('idempotency-key') === undefined) headers['Idempotency-Key'] = context.idempotencyKey;

  const request: Request = { url: new URL(url), method, headers: encodeHeaders(headers), accept };
  const content = body?.content;
  return {
    describe: () => ({ http: { method, url, headers, ...(body && { body: body.shown }) } }),
    start: ({ signal }) =>
      atPace(routeOf(url, action.url, headers, step.redactor), step, signal, () =>
        typeof content === 'object'
          ? sendFile(request, content, step, signal)
          : send({ ...request, body: content }, step, signal),
      ),
  };
}

function encodeHeaders(written: Record<string, string>): [string, string][] {
  return Object.entries(written).map(([name, value]) => {
    if (/(?![\t\x80-\x9f])\p{Cc}/u.test(value.trim())) {
      const message = `The header ${name} would hold a line break or another control character, which is refused.`;
      throw new ReweaveError('BAD_USER_INPUT', message);
    }
    // A header is bytes. Other scripts go as UTF-8.
    return [name, Buffer.from(value.trim()).toString('latin1')];
  });
}

async function sendFile(request: Request, claim: FileValue, step: Step, signal: AbortSignal): Promise<Sent> {
  const { services, assignment } = step;
  const headers = [...request.headers];
  let body: Request['body'];
  try {
    const file = await services.files.held(assignment.runId, claim);
    if (!headers.some(([name]) => name.toLowerCase() === 'content-type')) headers.push(['Content-Type', file.type]);
    body = await services.files.read(assignment.runId, file);
  } catch (error) {
    return { failure: unreadableFile(error) };
  }
  return send({ ...request, headers, body }, step, signal);
}

async function send(request: Request, step: Step, signal: AbortSignal, redirects = 0): Promise<Sent> {
  const { url, accept, ...init } = request;
  try {
    const response = await httpFetch(url, { ...init, signal }, step.services.settings.env);
    const next = redirects < MOST_REDIRECTS ? redirected(request, response) : undefined;
    if (!next)
      return {
        ...(await answerOf(response, step, init.method, accept)),
        headers: Object.fromEntries(response.headers),
      };
    await response.body?.cancel();
    return await send(next, step, signal, redirects + 1);
  } catch (error) {
    if (error instanceof ReweaveError) return { failure: cannotStart(error.message) };
    return { failure: signal.aborted ? interrupted(signal, true) : lost(error, url.host) };
  }
}

/** After a redirect of a write nobody could tell whether a failure to connect had done nothing, so none is followed. */
function redirected({ url, method, headers, accept }: Request, response: Response): Request | undefined {
  if (accept?.includes(response.status)) return undefined;
  const location = response.headers.get('location');
  if (!location || !REDIRECTS.includes(response.status) || !isRead(method)) return undefined;
  const target = URL.parse(Buffer.from(location, 'latin1').toString(), url.href);
  if (!target || !/^https?:$/.test(target.protocol) || target.username || target.password) return undefined;
  // Any of the author's headers may hold a key.
  return { url: target, method, headers: target.origin === url.origin ? headers : [], accept };
}

export function lost(error: unknown, host: string): Failure {
  let cause = error;
  while (cause instanceof Error && cause.cause instanceof Error) cause = cause.cause;
  // A host with several addresses fails with one error for each.
  const causes: NodeJS.ErrnoException[] = cause instanceof AggregateError ? cause.errors : [cause];
  const neverConnected = causes.every(
    ({ syscall = '', code = '', message }) =>
      CONNECTING_CALLS.includes(syscall) || CONNECTING_CODES.test(code) || CONNECTING_MESSAGES.test(message),
  );
  const why = messageOf(causes[0]).trim();
  if (neverConnected)
    return {
      kind: 'ACTION_FAILED',
      message: `Cannot connect to ${host}: ${why}.`,
      didNothing: true,
      unreachable: true,
    };
  return {
    kind: 'OUTCOME_UNKNOWN',
    message: `The connection to ${host} was lost (${why}), so the request may have been carried out.`,
  };
}
