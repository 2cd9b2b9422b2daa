import type { Call, ErrorFault } from '../script.ts';
import { type Answer, type Content, type Format, halves, textOf, tokensIn } from './format.ts';

interface Request {
  contents: { parts: Content }[];
  systemInstruction?: { parts: Content };
  generationConfig?: { maxOutputTokens?: number; temperature?: number; responseSchema?: unknown };
}

const PATH = /\/models\/(.+):(generateContent|streamGenerateContent)$/;
const FINISH_REASONS = { stop: 'STOP', length: 'MAX_TOKENS', refusal: 'SAFETY' };
const OVER_QUOTA = 'You exceeded your current quota, please check your plan and billing details.';

function detail(type: string, fields: object): object {
  return { '@type': `type.googleapis.com/google.rpc.${type}`, ...fields };
}

function quotaPer(period: string): object {
  return detail('QuotaFailure', { violations: [{ quotaId: `GenerateRequestsPer${period}PerProjectPerModel` }] });
}

const ERRORS: Record<
  ErrorFault,
  (call: Call) => [code: number, status: string, message: string, ...details: object[]]
> = {
  'rate-limit': () => [429, 'RESOURCE_EXHAUSTED', OVER_QUOTA, quotaPer('Minute')],
  overload: () => [503, 'UNAVAILABLE', 'The model is overloaded. Please try again later.'],
  'server-error': () => [500, 'INTERNAL', 'An internal error has occurred.'],
  auth: () => [400, 'INVALID_ARGUMENT', 'API key not valid.', detail('ErrorInfo', { reason: 'API_KEY_INVALID' })],
  quota: () => [429, 'RESOURCE_EXHAUSTED', OVER_QUOTA, quotaPer('Day')],
  'no-such-model': ({ model }) => [404, 'NOT_FOUND', `models/${model} is not found for API version v1beta.`],
  overflow: ({ prompt }) => [
    400,
    'INVALID_ARGUMENT',
    `The input token count (${tokensIn(prompt)}) exceeds the maximum number of tokens allowed.`,
  ],
};

function candidate(text: string, finishReason?: string): object {
  return { candidates: [{ index: 0, content: { role: 'model', parts: text ? [{ text }] : undefined }, finishReason }] };
}

function last({ ending, usage, model }: Answer, text: string): object {
  const usageMetadata = usage && {
    promptTokenCount: usage.input,
    candidatesTokenCount: usage.output,
    totalTokenCount: usage.input + usage.output,
  };
  return { ...candidate(text, FINISH_REASONS[ending]), usageMetadata, modelVersion: model };
}

/** Google's Gemini API. */
export const google: Format = {
  name: 'google',
  path: PATH,
  read(body, path) {
    const { contents, systemInstruction, generationConfig }: Request = JSON.parse(body);
    const [, model = '', method] = PATH.exec(path) ?? [];
    return {
      model,
      prompt: contents.map(({ parts }) => textOf(parts)).join('\n'),
      system: textOf(systemInstruction?.parts) || undefined,
      maxTokens: generationConfig?.maxOutputTokens,
      temperature: generationConfig?.temperature,
      schema: generationConfig?.responseSchema,
      stream: method === 'streamGenerateContent',
      wantsUsage: true,
    };
  },
  whole: (answer) => last(answer, answer.text),
  streamed: (answer) => ({
    opening: halves(answer.text).map((text) => ({ data: candidate(text) })),
    ending: [{ data: last(answer, '') }],
  }),
  error(fault, call, waitMs) {
    const [code, status, message, ...details] = ERRORS[fault](call);
    if (waitMs !== undefined) details.push(detail('RetryInfo', { retryDelay: `${waitMs / 1000}s` }));
    return { status: code, body: { error: { code, message, status, details } } };
  },
  streamError: { data: { error: { code: 503, message: 'The model is overloaded.', status: 'UNAVAILABLE' } } },
};
