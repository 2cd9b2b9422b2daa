import type { Failure } from '@reweave/engine';
import { httpFetch } from '../../http-fetch.ts';
import type { Settings } from '../../settings/settings.ts';
import { timerMs } from '../../timers.ts';
import { ClassifiedError, classifyProviderError, counted } from '../classifier/classify.ts';
import type { ProviderReply } from '../classifier/reply.ts';
import { dataDetector } from './keep-alives.ts';
import type { ServerQueue } from './server-queue.ts';

export interface ExchangeTerms {
  /** The longest silence, before or during the reply. */
  timeoutMs: number;
  maxBytes: number;
  signal: AbortSignal;
  queue: ServerQueue;
  heard(): void;
  /** Is given each piece of a reply that is no HTTP error. */
  onPiece?(piece: string): void;
}

/** As much of the reply as came, and why no more did if it is not whole. */
export interface HttpExchange {
  reply?: ProviderReply;
  breakdown?: Failure;
}

/** A server that queues a request sends blank lines, comments or pings, which are heeded for this many timeouts. */
const KEEP_ALIVE_TIMEOUTS = 20;
/** After this line a stream is whole, whatever becomes of its connection. That is given a moment to end and be kept. */
const LAST_LINE = /^data: ?\[DONE\]\r?\n/m;
const LINGER_MS = 250;

/** Sends one request and reads its whole reply, since no part of a reply that breaks down is ever used. */
export async function exchange(
  url: string,
  init: RequestInit,
  env: Settings['env'],
  terms: ExchangeTerms,
): Promise<HttpExchange> {
  const stop = new AbortController();
  const giveUp = (failure: Failure): void => stop.abort(new ClassifiedError(counted(failure)));
  const deadline = (limitMs: number, what: string): NodeJS.Timeout =>
    setTimeout(giveUp, timerMs(limitMs), {
      kind: 'TIMEOUT',
      message: `${what} for ${limitMs / 1000} s.`,
    });
  const silence = deadline(terms.timeoutMs, 'The provider was silent');
  const idling = deadline(terms.timeoutMs * KEEP_ALIVE_TIMEOUTS, 'The provider sent only keep-alives');
  const place = terms.queue.join(() => [silence, idling].map((timer) => timer.refresh()));
  const holdsData = dataDetector();
  let reply: ProviderReply | undefined;
  let lingering: NodeJS.Timeout | undefined;
  try {
    const response = await httpFetch(url, { ...init, signal: AbortSignal.any([terms.signal, stop.signal]) }, env);
    reply = { status: response.status, headers: Object.fromEntries(response.headers), body: '' };
    silence.refresh();
    for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      reply.body += text;
      silence.refresh();
      if (response.ok) terms.onPiece?.(text);
      if (response.ok && holdsData(text)) {
        idling.refresh();
        place.served();
        terms.heard();
      }
      if (LAST_LINE.test(text)) lingering ??= setTimeout(() => stop.abort(), LINGER_MS);
      if (reply.body.length > terms.maxBytes) {
        throw new ClassifiedError({ kind: 'TRUNCATED_OUTPUT', message: `The reply ran past ${terms.maxBytes} bytes.` });
      }
    }
    return { reply };
  } catch (error) {
    return lingering ? { reply } : { reply, breakdown: classifyProviderError(stop.signal.reason ?? error) };
  } finally {
    place.leave();
    clearTimeout(silence);
    clearTimeout(idling);
    clearTimeout(lingering);
  }
}
