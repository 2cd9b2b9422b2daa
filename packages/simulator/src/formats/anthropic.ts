import type { Call, ErrorFault, ReceivedFile, Tool } from '../script.ts';
import { attachmentOf, demand, readConversation, type Said, signatureOf } from './conversation.ts';
import {
  type Completion,
  contentText,
  type Format,
  halves,
  namedEvent,
  objectIn,
  retryAfter,
  tokensIn,
} from './format.ts';

type Block = { text?: string } & (
  | { type: 'text'; text: string }
  | { type: 'image' | 'document'; source: { media_type: string; data: string } }
  | { type: 'thinking'; thinking: string; signature: string }
  | { type: 'tool_use'; id: string; name: string; input: unknown }
  | { type: 'tool_result'; tool_use_id: string; content: string | Block[] }
);

interface Message {
  role: 'user' | 'assistant';
  content: string | Block[];
}

interface Request {
  model: string;
  messages: Message[];
  system?: string | Block[];
  tools?: { name: string; description?: string; input_schema: Tool['input'] }[];
  max_tokens: number;
  temperature?: number;
  thinking?: { type: string };
  output_config?: { format?: { schema: unknown } };
  stream?: boolean;
}

const STOP_REASONS = { stop: 'end_turn', length: 'max_tokens', refusal: 'refusal' };

function blocksIn(content: Message['content']): Block[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

function check({ model, messages, thinking }: Request): void {
  for (const [index, { content }] of messages.entries()) {
    const place = `messages.${index}`;
    demand(content.length > 0, `${place}: all messages must have non-empty content`);
    for (const block of blocksIn(content)) {
      if (block.type === 'text')
        demand(block.text.trim(), `${place}: text content blocks must contain non-whitespace text`);
      if (block.type === 'thinking')
        demand(
          block.signature === signatureOf(model, block.thinking),
          `${place}: Invalid \`signature\` in \`thinking\` block`,
        );
      if (block.type !== 'tool_use') continue;
      demand(/^[\w-]+$/.test(block.id), `${place}.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'`);
      demand(block.input?.constructor === Object, `${place}.tool_use.input: Input should be a valid dictionary`);
    }
  }
  const asked = messages.findLastIndex(
    ({ role, content }) => role === 'user' && blocksIn(content).some(({ type }) => type !== 'tool_result'),
  );
  const loop = messages[asked + 1];
  if (thinking?.type === 'enabled' && loop)
    demand(
      blocksIn(loop.content)[0]?.type === 'thinking',
      'When `thinking` is enabled, a final `assistant` message must start with a thinking block.',
    );
}

function filesIn(blocks: Block[]): ReceivedFile[] {
  return blocks.flatMap((block) => ('source' in block ? attachmentOf(block.source.media_type, block.source.data) : []));
}

function saidIn({ role, content }: Message): Said[] {
  const blocks = blocksIn(content);
  const results = blocks.filter((block) => block.type === 'tool_result');
  demand(
    results.every((result, index) => result === blocks[index]),
    '`tool_result` blocks must come first in their message.',
  );
  const said = results.map(
    ({ tool_use_id: answers, content: inner }): Said => ({
      role: 'tool',
      answers,
      text: contentText(inner),
      files: filesIn(blocksIn(inner)),
    }),
  );
  const calls = blocks
    .filter((block) => block.type === 'tool_use')
    .map(({ id, name, input }) => ({ id, name, arguments: input }));
  return results.length === blocks.length
    ? said
    : [...said, { role, text: contentText(blocks), calls, files: filesIn(blocks) }];
}

function stopReasonOf({ ending, calls }: Completion): string {
  return ending === 'stop' && calls.length > 0 ? 'tool_use' : STOP_REASONS[ending];
}

/** Each block of an answer: whole, as its stream starts it, and the deltas that fill it. */
function blocksOf({ model, reasoning, text, calls }: Completion): { whole: object; start: object; deltas: object[] }[] {
  const signature = signatureOf(model, reasoning ?? '');
  const thought = {
    whole: { type: 'thinking', thinking: reasoning, signature },
    start: { type: 'thinking', thinking: '' },
    deltas: [
      { type: 'thinking_delta', thinking: reasoning },
      { type: 'signature_delta', signature },
    ],
  };
  const said = {
    whole: { type: 'text', text },
    start: { type: 'text', text: '' },
    deltas: halves(text).map((half) => ({ type: 'text_delta', text: half })),
  };
  const called = calls.map(({ id, serial, name, arguments: given }) => {
    const start = { type: 'tool_use', id: id ?? `toolu_${serial}`, name, input: {} };
    const deltas = halves(given).map((half) => ({ type: 'input_json_delta', partial_json: half }));
    return { whole: { ...start, input: objectIn(given) }, start, deltas };
  });
  return [...(reasoning ? [thought] : []), ...(text ? [said] : []), ...called];
}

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
function envelope({ model, usage }: Completion): object {
  const counts = { input_tokens: usage?.input ?? 0, output_tokens: usage?.output ?? 0 };
  return { id: 'msg_simulated', type: 'message', role: 'assistant', model, stop_sequence: null, usage: counts };
}

/** Anthropic's Messages API. */
export const anthropic: Format = {
  name: 'anthropic',
  path: /\/messages$/,
  read(body) {
    const request: Request = JSON.parse(body);
    check(request);
    const { model, messages, system, tools, max_tokens: maxTokens, temperature, stream = false, ...options } = request;
    const offered = tools?.map(({ name, description, input_schema: input }) => ({ name, description, input }));
    const instructions: Said[] = system ? [{ role: 'system', text: contentText(system) }] : [];
    return {
      model,
      ...readConversation([...instructions, ...messages.flatMap(saidIn)], offered),
      maxTokens,
      temperature,
      schema: options.output_config?.format?.schema,
      options,
      stream,
      wantsUsage: true,
    };
  },
  whole: (answer) => ({
    ...envelope(answer),
    content: blocksOf(answer).map(({ whole }) => whole),
    stop_reason: stopReasonOf(answer),
  }),
  streamed(answer) {
    const blocks = blocksOf(answer).flatMap(({ start, deltas }, index) => [
      namedEvent('content_block_start', { index, content_block: start }),
      ...deltas.map((delta) => namedEvent('content_block_delta', { index, delta })),
      namedEvent('content_block_stop', { index }),
    ]);
    return {
      opening: [
        namedEvent('message_start', { message: { ...envelope(answer), content: [], stop_reason: null } }),
        ...blocks.slice(0, -1),
      ],
      ending: [
        ...blocks.slice(-1),
        namedEvent('message_delta', {
          delta: { stop_reason: stopReasonOf(answer), stop_sequence: null },
          usage: { output_tokens: answer.usage?.output ?? 0 },
        }),
        namedEvent('message_stop'),
      ],
    };
  },
  refusal: (message) => ({ type: 'error', error: { type: 'invalid_request_error', message } }),
  error(fault, call, waitMs) {
    const [status, type, message] = ERRORS[fault](call);
    return { status, headers: retryAfter(waitMs), body: { type: 'error', error: { type, message } } };
  },
  streamError: namedEvent('error', { error: { type: 'overloaded_error', message: 'Overloaded' } }),
};
