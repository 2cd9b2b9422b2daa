import type { Execute } from '@reweave/api';
import { type FileValue, parseJson, ReweaveError, stringifyJson } from '@reweave/engine';
import { httpFetch } from '@reweave/runtime';

const TIMEOUT_MS = 120_000;

interface Reply {
  data?: unknown;
  errors?: { message: string; extensions?: { code?: ReweaveError['code'] } }[];
}

function endpointOf(address: string): string {
  const url = URL.parse(address.trim());
  if (!url || !['http:', 'https:'].includes(url.protocol) || url.username || url.password || url.search) {
    // It is not quoted, since it may hold a password.
    throw new ReweaveError('BAD_USER_INPUT', "Write the server's address in the form http://127.0.0.1:4000.");
  }
  return `${url.origin}${url.pathname.replace(/\/(graphql\/?)?$/, '')}/graphql`;
}

function dataOf(endpoint: string, status: number, text: string): unknown {
  let reply: Reply | null = null;
  try {
    reply = parseJson<Reply | null>(text);
  } catch {
    // A proxy's page, or another program's.
  }
  const { message = '', extensions } = reply?.errors?.[0] ?? {};
  if (extensions?.code) throw new ReweaveError(status === 429 ? 'UNAVAILABLE' : extensions.code, message);
  if (reply?.data) return reply.data;
  throw new ReweaveError(
    status >= 500 || status === 408 ? 'UNAVAILABLE' : 'BAD_USER_INPUT',
    `${endpoint} answered with HTTP ${status}, and not as Reweave does. Check the address.`,
  );
}

function bearerOf(token: string): string {
  if (/^[!-~]+$/.test(token.trim())) return `Bearer ${token.trim()}`;
  throw new ReweaveError('UNAUTHENTICATED', 'Set REWEAVE_TOKEN to what `reweave token create` prints.');
}

function unreachable(endpoint: string, error: unknown): ReweaveError {
  const { message: cause } = ((error as Error).cause ?? error) as Error;
  return new ReweaveError('UNAVAILABLE', `${endpoint} cannot be reached: ${cause}.`);
}

/** The content of a file on a server, or nothing if it has none that this token may read. */
export async function fetchFile(
  address: string,
  { $file, type }: FileValue,
  token = '',
): Promise<AsyncIterable<Uint8Array> | undefined> {
  const endpoint = new URL('files', endpointOf(address)).href;
  const url = `${endpoint}/${encodeURIComponent($file)}?${new URLSearchParams({ type })}`;
  const fail = (error: unknown): never => {
    throw unreachable(endpoint, error);
  };
  const response = await httpFetch(url, { headers: { authorization: bearerOf(token) } }, process.env).catch(fail);
  if (!response.ok) {
    const text = await response.text().catch(fail);
    if (response.status !== 404) dataOf(endpoint, response.status, text);
    return undefined;
  }
  return (async function* () {
    try {
      yield* response.body ?? [];
    } catch (error) {
      fail(error);
    }
  })();
}

/** The API of a server. A redirect is not followed, so the token goes nowhere else. */
export function executeOverHttp(address: string, token = ''): Execute {
  const endpoint = endpointOf(address);
  const headers = { authorization: bearerOf(token), 'content-type': 'application/json' };
  async function post(body: string): Promise<[number, string]> {
    try {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      const response = await httpFetch(endpoint, { method: 'POST', headers, body, signal }, process.env);
      return [response.status, await response.text()];
    } catch (error) {
      throw unreachable(endpoint, error);
    }
  }
  return async <Data>(query: string, variables = {}) =>
    dataOf(endpoint, ...(await post(stringifyJson({ query, variables })))) as Data;
}
