import type { Call, ErrorFault, Tool } from '../script.ts';
import { attachmentOf, demand, readConversation, type Said, signatureOf } from './conversation.ts';
import { type Completion, contentText, type Format, halves, objectIn, tokensIn } from './format.ts';

interface Part {
  text?: string;
  thought?: boolean;
  thoughtSignature?: string;
  inlineData?: { mimeType: string; data: string };
  functionCall?: { name: string; args: unknown };
  functionResponse?: { name: string; response: { content: unknown } };
}

interface Request {
  contents: { role?: 'user' | 'model'; parts: Part[] }[];
  systemInstruction?: { parts: Part[] };
  tools?: { functionDeclarations?: { name: string; description?: string; parameters?: Tool['input'] }[] }[];
  generationConfig?: { maxOutputTokens?: number; temperature?: number; responseSchema?: unknown };
}

const UNSIGNED = 'skip_thought_signature_validator';

function check(model: string, { contents, tools, generationConfig }: Request): void {
  const isThird = /gemini-[3-9]/.test(model);
  demand(
    isThird || !(tools && generationConfig?.responseSchema),
    "Function calling with a response mime type: 'application/json' is unsupported",
  );
  for (const [index, { parts }] of contents.entries()) {
    demand(parts.length > 0, `contents[${index}].parts must not be empty.`);
    const calls = parts.filter(({ functionCall }) => functionCall);
    if (isThird && calls[0])
      demand(calls[0].thoughtSignature, 'Function call is missing a thought_signature in functionCall parts.');
    for (const { thoughtSignature = UNSIGNED, functionCall } of calls) {
      demand(
        [UNSIGNED, signatureOf(model, functionCall?.name ?? '')].includes(thoughtSignature),
        'Corrupted thought signature.',
      );
      demand(functionCall?.args?.constructor === Object, `Invalid value at 'contents[${index}].function_call.args'`);
    }
  }
}

/** A result belongs to the call at its place in the content before it, and has that call's name. */
function saidIn({ role, parts }: Request['contents'][number], index: number): Said[] {
  const results = parts.flatMap(({ functionResponse }) => functionResponse ?? []);
  if (results.length > 0)
    return results.map(({ name, response: { content } }, place) => ({
      role: 'tool',
      answers: `${index - 1}.${place}.${name}`,
      text: typeof content === 'string' ? content : JSON.stringify(content),
    }));
  const calls = parts.flatMap(({ functionCall }) => functionCall ?? []);
  return [
    {
      role: role === 'model' ? 'assistant' : 'user',
      text: contentText(parts.filter(({ thought }) => !thought)),
      calls: calls.map(({ name, args }, place) => ({ id: `${index}.${place}.${name}`, name, arguments: args })),
      files: parts.flatMap(({ inlineData }) => (inlineData ? attachmentOf(inlineData.mimeType, inlineData.data) : [])),
    },
  ];
}

/** Only the first of several calls is signed. */
function partsOf({ model, reasoning, calls }: Completion, texts: string[]): Part[] {
  return [
    ...(reasoning ? [{ text: reasoning, thought: true }] : []),
    ...texts.filter(Boolean).map((text) => ({ text })),
    ...calls.map(({ id, name, arguments: given }, place) => ({
      functionCall: { id, name, args: objectIn(given) },
      thoughtSignature: place === 0 ? signatureOf(model, name) : undefined,
    })),
  ];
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

function candidate(parts: Part[], finishReason?: string): object {
  return {
    candidates: [{ index: 0, content: { role: 'model', parts: parts.length > 0 ? parts : undefined }, finishReason }],
  };
}

function last({ ending, usage, model }: Completion, parts: Part[]): object {
  const usageMetadata = usage && {
    promptTokenCount: usage.input,
    candidatesTokenCount: usage.output,
    totalTokenCount: usage.input + usage.output,
  };
  return { ...candidate(parts, FINISH_REASONS[ending]), usageMetadata, modelVersion: model };
}

/** Google's Gemini API. */
export const google: Format = {
  name: 'google',
  path: PATH,
  read(body, path) {
    const request: Request = JSON.parse(body);
    const { contents, systemInstruction, tools, ...options } = request;
    const { generationConfig } = options;
    const [, model = '', method] = PATH.exec(path) ?? [];
    check(model, request);
    const declared = tools?.flatMap(({ functionDeclarations = [] }) => functionDeclarations);
    const offered = declared?.map(({ name, description, parameters: input }) => ({ name, description, input }));
    const instructions: Said[] = systemInstruction
      ? [{ role: 'system', text: contentText(systemInstruction.parts) }]
      : [];
    return {
      model,
      ...readConversation([...instructions, ...contents.flatMap(saidIn)], offered),
      options,
      maxTokens: generationConfig?.maxOutputTokens,
      temperature: generationConfig?.temperature,
      schema: generationConfig?.responseSchema,
      stream: method === 'streamGenerateContent',
      wantsUsage: true,
    };
  },
  whole: (answer) => last(answer, partsOf(answer, [answer.text])),
  streamed: (answer) => ({
    opening: partsOf(answer, halves(answer.text)).map((part) => ({ data: candidate([part]) })),
    ending: [{ data: last(answer, []) }],
  }),
  error(fault, call, waitMs) {
    const [code, status, message, ...details] = ERRORS[fault](call);
    if (waitMs !== undefined) details.push(detail('RetryInfo', { retryDelay: `${waitMs / 1000}s` }));
    return { status: code, body: { error: { code, message, status, details } } };
  },
  refusal: (message) => ({ error: { code: 400, message, status: 'INVALID_ARGUMENT' } }),
  streamError: { data: { error: { code: 503, message: 'The model is overloaded.', status: 'UNAVAILABLE' } } },
};
