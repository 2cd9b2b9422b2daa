import type { Tool } from '../script.ts';
import { demand, fromDataUrl, readConversation, type Said, signatureOf } from './conversation.ts';
import { type Completion, contentText, type Format, halves, namedEvent, objectIn, type StreamEvent } from './format.ts';
import { openaiError, openaiRefusal } from './openai-errors.ts';

type Content = string | { text?: string; image_url?: string; file_data?: string }[];

type Item =
  | { type?: 'message'; role: 'system' | 'developer' | 'user' | 'assistant'; content: Content }
  | { type: 'function_call'; call_id: string; name: string; arguments: string }
  | { type: 'function_call_output'; call_id: string; output: Content }
  | { type: 'reasoning' | 'item_reference'; id: string; encrypted_content?: string };

interface Request {
  model: string;
  input: string | Item[];
  tools?: { name: string; description?: string; parameters?: Tool['input'] }[];
  max_output_tokens?: number;
  temperature?: number;
  text?: { format?: { schema?: unknown } };
  stream?: boolean;
}

function contentOf(content: Content): Pick<Said, 'text' | 'files'> {
  const urls = typeof content === 'string' ? [] : content.flatMap((part) => part.image_url ?? part.file_data ?? []);
  return { text: contentText(content), files: urls.map(fromDataUrl) };
}

/** Nothing is stored here, so reasoning comes back only in its encrypted form. */
function saidIn(item: Item, model: string): Said[] {
  switch (item.type) {
    case 'function_call':
      demand(item.call_id.length <= 64, "Invalid 'call_id': over 64 characters.");
      return [
        {
          role: 'assistant',
          text: '',
          calls: [{ id: item.call_id, name: item.name, arguments: objectIn(item.arguments) }],
        },
      ];
    case 'function_call_output':
      return [{ role: 'tool', answers: item.call_id, ...contentOf(item.output) }];
    case 'reasoning':
    case 'item_reference':
      demand(
        item.encrypted_content,
        `Item with id '${item.id}' not found. Items are not persisted when \`store\` is set to false.`,
      );
      demand(
        item.encrypted_content === signatureOf(model, item.id),
        `The encrypted content for item ${item.id} could not be verified.`,
      );
      return [];
    default:
      return [{ role: item.role === 'developer' ? 'system' : item.role, ...contentOf(item.content) }];
  }
}

/** Each item of an answer: whole, as its stream starts it, and the events that fill it. */
function itemsOf({
  model,
  reasoning,
  text,
  calls,
  ending,
}: Completion): { whole: object; start: object; deltas: [string, object][] }[] {
  const thinking = { type: 'reasoning', id: 'rs_simulated' };
  const thought = {
    whole: {
      ...thinking,
      encrypted_content: signatureOf(model, thinking.id),
      summary: [{ type: 'summary_text', text: reasoning }],
    },
    start: thinking,
    deltas: [
      ['response.reasoning_summary_text.delta', { item_id: thinking.id, summary_index: 0, delta: reasoning }],
    ] as [string, object][],
  };
  const message = { type: 'message', id: 'msg_simulated', role: 'assistant' };
  const isRefusal = ending === 'refusal';
  const said = {
    whole: {
      ...message,
      content: [isRefusal ? { type: 'refusal', refusal: text } : { type: 'output_text', text, annotations: [] }],
    },
    start: { ...message, content: [] },
    deltas: halves(text).map((delta): [string, object] => [
      isRefusal ? 'response.refusal.delta' : 'response.output_text.delta',
      { item_id: message.id, content_index: 0, delta },
    ]),
  };
  const called = calls.map(({ id, serial, name, arguments: given }) => {
    const start = { type: 'function_call', id: `fc_${serial}`, call_id: id ?? `call_${serial}`, name, arguments: '' };
    const deltas = halves(given).map((delta): [string, object] => [
      'response.function_call_arguments.delta',
      { item_id: start.id, delta },
    ]);
    return { whole: { ...start, arguments: given, status: 'completed' }, start, deltas };
  });
  return [...(reasoning ? [thought] : []), ...(text || calls.length === 0 ? [said] : []), ...called];
}

function envelope({ model }: Completion): object {
  return { id: 'resp_simulated', object: 'response', created_at: 0, model };
}

function whole(answer: Completion): object {
  const { ending, usage } = answer;
  return {
    ...envelope(answer),
    status: ending === 'length' ? 'incomplete' : 'completed',
    error: null,
    incomplete_details: ending === 'length' ? { reason: 'max_output_tokens' } : null,
    output: itemsOf(answer).map((item) => item.whole),
    usage: usage && { input_tokens: usage.input, output_tokens: usage.output },
  };
}

/** OpenAI's Responses API. */
export const responses: Format = {
  name: 'responses',
  path: /\/responses$/,
  read(body) {
    const {
      model,
      input,
      tools,
      max_output_tokens: maxTokens,
      temperature,
      stream = false,
      ...options
    }: Request = JSON.parse(body);
    const items: Item[] = typeof input === 'string' ? [{ role: 'user', content: input }] : input;
    const offered = tools?.map(({ name, description, parameters }) => ({ name, description, input: parameters }));
    return {
      model,
      ...readConversation(
        items.flatMap((item) => saidIn(item, model)),
        offered,
      ),
      maxTokens,
      temperature,
      schema: options.text?.format?.schema,
      options,
      stream,
      wantsUsage: true,
    };
  },
  whole,
  streamed(answer) {
    const events: StreamEvent[] = itemsOf(answer).flatMap(({ whole: item, start, deltas }, index) => [
      namedEvent('response.output_item.added', { output_index: index, item: start }),
      ...deltas.map(([type, fields]) => namedEvent(type, { output_index: index, ...fields })),
      namedEvent('response.output_item.done', { output_index: index, item }),
    ]);
    return {
      opening: [namedEvent('response.created', { response: envelope(answer) }), ...events.slice(0, -1)],
      ending: [
        ...events.slice(-1),
        namedEvent(answer.ending === 'length' ? 'response.incomplete' : 'response.completed', {
          response: whole(answer),
        }),
      ],
    };
  },
  refusal: openaiRefusal,
  error: openaiError,
  streamError: namedEvent('error', {
    sequence_number: 0,
    error: {
      type: 'service_unavailable_error',
      code: 'server_is_overloaded',
      message: 'Our servers are currently overloaded.',
    },
  }),
};
