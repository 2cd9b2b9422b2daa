import type { Failure } from '@reweave/engine';
import type { ProviderReply } from './reply.ts';

/** The fields under which the AI SDK, the providers' own SDKs and Node put what they know. */
interface Thrown {
  status?: unknown;
  statusCode?: unknown;
  headers?: Headers | Record<string, string>;
  responseHeaders?: Record<string, string>;
  body?: unknown;
  responseBody?: unknown;
  error?: unknown;
  name?: string;
  code?: string;
  message?: string;
  cause?: Thrown;
  lastError?: Thrown;
}

const DEEPEST_CAUSE = 5;
const TIMED_OUT = /time(d ?)?out/i;
const LOST = /\bE(CONN|NOTFOUND|AI_AGAIN|PIPE|HOST|NET)|UND_ERR|fetch failed|terminated|socket|connect|certificate/i;

function causesOf(error: Thrown | undefined, depth = 0): Thrown[] {
  return error && depth < DEEPEST_CAUSE ? [error, ...causesOf(error.lastError ?? error.cause, depth + 1)] : [];
}

function statusOf({ status, statusCode }: Thrown): number {
  return Number(statusCode ?? status) || 0;
}

function replyOf(error: Thrown, status: number): ProviderReply {
  const body = error.responseBody ?? error.body ?? { error: error.error ?? error.message };
  const headers = error.responseHeaders ?? error.headers ?? {};
  const entries = headers instanceof Headers ? [...headers] : Object.entries(headers);
  return {
    status,
    headers: Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), String(value)])),
    body: typeof body === 'string' ? body : JSON.stringify(body),
  };
}

/** The reply that an error carries, or the failure of a connection that brought no whole reply. */
export function readThrown(error: unknown): ProviderReply | Failure {
  const outermost: Thrown = typeof error === 'object' && error !== null ? error : { message: String(error) };
  const causes = causesOf(outermost);
  const answered = causes.find(statusOf);
  if (answered && statusOf(answered) >= 300) return replyOf(answered, statusOf(answered));
  const clues = causes.map(({ name, code, message }) => `${name} ${code} ${message}`).join(' ');
  const root = causes.at(-1);
  const detail = root?.message || root?.code;
  if (TIMED_OUT.test(clues)) return { kind: 'TIMEOUT', message: `The request timed out: ${detail}` };
  if (LOST.test(clues)) return { kind: 'NETWORK', message: `The connection failed: ${detail}` };
  return replyOf(answered ?? outermost, 200);
}
