import type { Failure } from '@reweave/engine';
import type { ProviderSettings } from '../../settings/settings.ts';
import { counted, EMPTY, reportedFailure, unreadableFailure } from '../classifier/classify.ts';
import type { ModelRequest } from '../models.ts';
import { CLIENTS } from './clients.ts';
import { type Exchange, type ExchangeTerms, exchange } from './exchange.ts';
import { type Generation, generate } from './generate.ts';

export interface Target {
  provider: ProviderSettings;
  /** The model, as its provider names it. */
  name: string;
  key: string;
}

export interface CallResult extends Pick<Generation, 'text' | 'usage' | 'finishReason'> {
  failure?: Failure;
  /** The provider answered, or was cut off while it may have been at work. */
  mayBeBilled: boolean;
}

const UNFINISHED: Failure = counted({ kind: 'NETWORK', message: 'The stream ended before the answer did.' });

function failureOf({ reply, breakdown }: Exchange, { text, unfinished, error }: Generation): Failure | undefined {
  if (!reply) return breakdown ?? { kind: 'INVALID_REQUEST', message: `The request could not be built: ${error}` };
  const reported = reportedFailure(reply) ?? breakdown;
  if (reported) return reported;
  if (unfinished) return UNFINISHED;
  if (error) return unreadableFailure(reply);
  return text.trim() ? undefined : EMPTY;
}

function mayBeBilled(
  { reply, breakdown }: Exchange,
  text: string,
  failure: Failure | undefined,
  signal: AbortSignal,
): boolean {
  if (!reply) return breakdown !== undefined && (signal.aborted || breakdown.kind === 'TIMEOUT');
  if (reply.status >= 300) return false;
  return breakdown !== undefined || text !== '' || !failure?.countedAgainst;
}

/** Makes one request at most. The SDK writes it and reads the answer; what went wrong is judged from the reply itself. */
export async function callModel(
  { provider, name, key }: Target,
  request: ModelRequest,
  terms: ExchangeTerms,
): Promise<CallResult> {
  let sent: Exchange | undefined;
  const fetchOnce: typeof fetch = async (url, init) => {
    sent ??= await exchange(url, init, terms);
    if (!sent.reply || sent.reply.status >= 300) throw new Error('There is no answer to read.');
    return new Response(sent.reply.body);
  };
  const client = await CLIENTS[provider.type]();
  const model = client(name, { baseURL: provider.baseUrl, apiKey: key, fetch: fetchOnce });
  let generation = await generate(model, request, provider.stream);
  // Some servers answer in one piece though a stream was asked for, and some the other way round.
  const cameStreamed = /^\s*(data|event|id|retry)?:/.test(sent?.reply?.body ?? '');
  if (sent?.reply && cameStreamed !== provider.stream) generation = await generate(model, request, cameStreamed);

  const failure = failureOf(sent ?? {}, generation);
  const { text, usage, finishReason } = generation;
  return { text, usage, finishReason, failure, mayBeBilled: mayBeBilled(sent ?? {}, text, failure, terms.signal) };
}
