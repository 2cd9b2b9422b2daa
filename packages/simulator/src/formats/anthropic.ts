import type { Call, ErrorFault } from '../script.ts';
import {
  type Answer,
  type Content,
  type Format,
  halves,
  type Message,
  named,
  readMessages,
  retryAfter,
  textOf,
  tokensIn,
} from './format.ts';

interface Request {
  model: string;
  messages: Message[];
  system?: Content;
  max_tokens: number;
  temperature?: number;
  output_config?: { format?: { schema: unknown } };
  stream?: boolean;
}

const STOP_REASONS = { stop: 'end_turn', length: 'max_tokens', refusal: 'refusal' };

const ERRORS: Record<ErrorFault, (call: Call) => [status: number, type: string, message: string]> = {
  'rate-limit': () => [429, 'rate_limit_error', 'This request would exceed the rate limit for your organization.'],
  overload: () => [529, 'overloaded_error', 'Overloaded'],
  'server-error': () => [500, 'api_error', 'Internal server error'],
  auth: () => [401, 'authentication_error', 'invalid x-api-key'],
  quota: () => [400, 'invalid_request_error', 'Your credit balance is too low to access the Anthropic API.'],
  'no-such-model': ({ model }) => [404, 'not_found_error', `model: ${model}`],
  overflow: ({ prompt }) => [400, 'invalid_request_error', `prompt is too long: ${tokensIn(prompt)} tokens`],
};

/** This format has no way to leave the usage out, so none is zeros. */
function envelope({ model, usage }: Answer): object {
  const counts = { input_tokens: usage?.input ?? 0, output_tokens: usage?.output ?? 0 };
  return { id: 'msg_simulated', type: 'message', role: 'assistant', model, stop_sequence: null, usage: counts };
}

/** Anthropic's Messages API. */
export const anthropic: Format = {
  name: 'anthropic',
  path: /\/messages$/,
  read(body) {
    const {
      model,
      messages,
      system,
      max_tokens: maxTokens,
      temperature,
      stream = false,
      ...rest
    }: Request = JSON.parse(body);
    const schema = rest.output_config?.format?.schema;
    const { prompt } = readMessages(messages);
    return {
      model,
      prompt,
      system: textOf(system) || undefined,
      maxTokens,
      temperature,
      schema,
      stream,
      wantsUsage: true,
    };
  },
  whole: (answer) => ({
    ...envelope(answer),
    content: answer.text ? [{ type: 'text', text: answer.text }] : [],
    stop_reason: STOP_REASONS[answer.ending],
  }),
  streamed: (answer) => ({
    opening: [
      named('message_start', { message: { ...envelope(answer), content: [], stop_reason: null } }),
      named('content_block_start', { index: 0, content_block: { type: 'text', text: '' } }),
      ...halves(answer.text).map((text) =>
        named('content_block_delta', { index: 0, delta: { type: 'text_delta', text } }),
      ),
    ],
    ending: [
      named('content_block_stop', { index: 0 }),
      named('message_delta', {
        delta: { stop_reason: STOP_REASONS[answer.ending], stop_sequence: null },
        usage: { output_tokens: answer.usage?.output ?? 0 },
      }),
      named('message_stop'),
    ],
  }),
  error(fault, call, waitMs) {
    const [status, type, message] = ERRORS[fault](call);
    return { status, headers: retryAfter(waitMs), body: { type: 'error', error: { type, message } } };
  },
  streamError: named('error', { error: { type: 'overloaded_error', message: 'Overloaded' } }),
};
