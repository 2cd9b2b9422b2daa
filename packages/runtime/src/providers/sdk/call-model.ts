import type { Failure, ModelTurn } from '@reweave/engine';
import type { HeaderFields } from '../../rates/headers.ts';
import type { ProviderSettings, Settings } from '../../settings/settings.ts';
import { counted, EMPTY, failureInReply, unreadableFailure } from '../classifier/classify.ts';
import { unknownEnding } from '../classifier/endings.ts';
import { CLIENTS } from './clients.ts';
import { type Counts, countsOf, countsOfContinued } from './counts.ts';
import { type ExchangeTerms, exchange, type HttpExchange } from './exchange.ts';
import { type Generation, generate, type Wording } from './generate.ts';
import { turnOf } from './turn.ts';

export interface Target {
  /** `provider/name`. */
  model: string;
  provider: ProviderSettings;
  /** The model, as its provider names it. */
  name: string;
  key: string;
  env: Settings['env'];
}

export interface ModelCallResult extends Pick<Generation, 'finishReason' | 'ignored'>, Omit<ModelTurn, 'model'> {
  reasoning: string;
  counts: Counts;
  failure?: Failure;
  /** The body of a reply that reported a failure before any answer. */
  refusal?: string;
  /** The provider answered, or was cut off while it may have been at work. */
  mayBeBilled: boolean;
  /** Of the last reply. */
  headers?: HeaderFields;
  streamed?: boolean;
  isFromOllama?: boolean;
}

const UNFINISHED: Failure = counted({ kind: 'NETWORK', message: 'The stream ended before the answer did.' });
const ENDLESS: Failure = { kind: 'TRUNCATED_OUTPUT', message: 'The provider kept asking to continue its answer.' };
const MOST_REQUESTS = 16;

/** The SDK says only there which option it found wrong. */
function causeOf(error: unknown): string {
  const issues = (error as { cause?: { cause?: { issues?: { path: unknown[]; message: string }[] } } })?.cause?.cause
    ?.issues;
  return issues?.map(({ path, message }) => `. ${path.join('.')}: ${message}`).join('') ?? '';
}

function failureOf(
  { reply, breakdown }: HttpExchange,
  generation: Generation,
  { text, calls }: Omit<ModelTurn, 'model'>,
): Failure | undefined {
  const { unfinished, error, finishReason } = generation;
  if (!reply)
    return (
      breakdown ?? { kind: 'INVALID_REQUEST', message: `The request could not be built: ${error}${causeOf(error)}` }
    );
  const reported = failureInReply(reply) ?? breakdown;
  if (reported) return reported;
  if (unfinished) return UNFINISHED;
  if (error) return unreadableFailure(reply);
  return unknownEnding(finishReason, calls.length > 0) ?? (text.trim() || calls.length > 0 ? undefined : EMPTY);
}

function mayBeBilled({ reply, breakdown }: HttpExchange, failure: Failure | undefined, signal: AbortSignal): boolean {
  if (!reply) return breakdown !== undefined && (signal.aborted || breakdown.kind === 'TIMEOUT');
  return reply.status < 300 && (breakdown !== undefined || !failure?.countedAgainst);
}

/**
 * The SDK writes the request and reads the answer; what went wrong is judged from the reply itself. A call is one
 * request, unless the provider has its answer continued in more, as Gemini does.
 */
export async function callModel(target: Target, wording: Wording, terms: ExchangeTerms): Promise<ModelCallResult> {
  const { provider, name, key, env } = target;
  const client = await CLIENTS[provider.type]();
  const exchanges: HttpExchange[] = [];
  const requests: unknown[] = [];

  /** Sends only the requests that no earlier reading has sent. */
  const read = (stream: boolean): Promise<Generation> => {
    let position = 0;
    const fetch: typeof globalThis.fetch = async (url, init = {}) => {
      if (position === exchanges.length) {
        const goesOn = position < MOST_REQUESTS && !requests.includes(init.body);
        requests.push(init.body);
        exchanges.push(goesOn ? await exchange(String(url), init, env, terms) : { breakdown: ENDLESS });
      }
      const reply = exchanges[position++]?.reply;
      if (!reply || reply.status >= 300) throw new Error('There is no answer to read.');
      return new Response(reply.body);
    };
    const connection = { baseURL: provider.baseUrl, apiKey: key, fetch, includeUsage: wording.asksForUsage };
    return generate(client(name, connection), target, wording, stream);
  };

  let generation = await read(provider.stream);
  // Some servers answer in one piece though a stream was asked for, and some the other way round.
  const body = exchanges[0]?.reply?.body;
  const streamed = /^\s*(data|event|id|retry)?:/.test(body ?? '');
  if (body !== undefined && streamed !== provider.stream) generation = await read(streamed);

  const last = exchanges.at(-1) ?? {};
  const replies = exchanges.flatMap(({ reply }) => reply ?? []);
  const turn = turnOf(generation.parts, wording.tools, replies);
  const failure = failureOf(last, generation, turn);
  const { parts, finishReason, unfinished, ignored } = generation;
  const reasoning = parts.map((part) => (part.type === 'reasoning' ? part.text : '')).join('');
  const wasContinued = exchanges.length > 1;
  const hasAnswered = wasContinued || turn.text + reasoning !== '' || turn.calls.length > 0;
  const counts =
    failure && wasContinued
      ? countsOfContinued(replies)
      : // A count from the start of a stream that then broke says nothing of what came after it.
        { ...countsOf(generation.usage), ...(unfinished && { output: undefined }) };
  return {
    ...turn,
    reasoning,
    finishReason,
    ignored,
    counts,
    failure,
    streamed,
    headers: last.reply?.headers,
    refusal: failure && !hasAnswered ? body : undefined,
    mayBeBilled: hasAnswered || mayBeBilled(last, failure, terms.signal),
    isFromOllama: /"system_fingerprint": ?"fp_ollama"/.test(body ?? ''),
  };
}
