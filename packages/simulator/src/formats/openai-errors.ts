import type { Call, ErrorFault } from '../script.ts';
import { type Format, retryAfter, tokensIn } from './format.ts';

type Row = [status: number, type: string, code: string | null, message: string];

const ROWS: Record<ErrorFault, (call: Call) => Row> = {
  'rate-limit': ({ model }) => [
    429,
    'requests',
    'rate_limit_exceeded',
    `Rate limit reached for ${model} on requests per min.`,
  ],
  overload: () => [503, 'server_error', null, 'The engine is currently overloaded, please try again later.'],
  'server-error': () => [500, 'server_error', null, 'The server had an error while processing your request.'],
  auth: ({ key }) => [401, 'invalid_request_error', 'invalid_api_key', `Incorrect API key provided: ${key}.`],
  quota: () => [
    429,
    'insufficient_quota',
    'insufficient_quota',
    'You exceeded your current quota, please check your plan and billing details.',
  ],
  'no-such-model': ({ model }) => [
    404,
    'invalid_request_error',
    'model_not_found',
    `The model \`${model}\` does not exist.`,
  ],
  overflow: ({ prompt }) => [
    400,
    'invalid_request_error',
    'context_length_exceeded',
    `Your ${tokensIn(prompt)} tokens exceed this model's maximum context length.`,
  ],
};

export const openaiError: Format['error'] = (fault, call, waitMs) => {
  const [status, type, code, message] = ROWS[fault](call);
  return { status, headers: retryAfter(waitMs), body: { error: { message, type, param: null, code } } };
};

export const openaiRefusal: Format['refusal'] = (message) => ({
  error: { message, type: 'invalid_request_error', param: null, code: null },
});
