import { type Answer, type Format, halves, type Message, named, readMessages } from './format.ts';
import { openaiError } from './openai-errors.ts';

interface Request {
  model: string;
  input: string | Message[];
  max_output_tokens?: number;
  temperature?: number;
  text?: { format?: { schema?: unknown } };
  stream?: boolean;
}

const ITEM = { type: 'message', id: 'msg_simulated', role: 'assistant' };

function itemOf({ text, ending }: Answer): object {
  const part =
    ending === 'refusal' ? { type: 'refusal', refusal: text } : { type: 'output_text', text, annotations: [] };
  return { ...ITEM, content: [part] };
}

function envelope({ model }: Answer): object {
  return { id: 'resp_simulated', object: 'response', created_at: 0, model };
}

function whole(answer: Answer): object {
  const { ending, usage } = answer;
  return {
    ...envelope(answer),
    status: ending === 'length' ? 'incomplete' : 'completed',
    error: null,
    incomplete_details: ending === 'length' ? { reason: 'max_output_tokens' } : null,
    output: [itemOf(answer)],
    usage: usage && { input_tokens: usage.input, output_tokens: usage.output },
  };
}

/** OpenAI's Responses API. */
export const responses: Format = {
  name: 'responses',
  path: /\/responses$/,
  read(body) {
    const { model, input, max_output_tokens: maxTokens, temperature, text, stream = false }: Request = JSON.parse(body);
    const messages = typeof input === 'string' ? [{ content: input }] : input;
    return {
      model,
      ...readMessages(messages),
      maxTokens,
      temperature,
      schema: text?.format?.schema,
      stream,
      wantsUsage: true,
    };
  },
  whole,
  streamed(answer) {
    const deltaType = answer.ending === 'refusal' ? 'response.refusal.delta' : 'response.output_text.delta';
    return {
      opening: [
        named('response.created', { response: envelope(answer) }),
        named('response.output_item.added', { output_index: 0, item: { ...ITEM, content: [] } }),
        ...halves(answer.text).map((delta) =>
          named(deltaType, { item_id: ITEM.id, output_index: 0, content_index: 0, delta }),
        ),
      ],
      ending: [
        named('response.output_item.done', { output_index: 0, item: itemOf(answer) }),
        named(answer.ending === 'length' ? 'response.incomplete' : 'response.completed', { response: whole(answer) }),
      ],
    };
  },
  error: openaiError,
  streamError: named('error', {
    sequence_number: 0,
    error: {
      type: 'service_unavailable_error',
      code: 'server_is_overloaded',
      message: 'Our servers are currently overloaded.',
    },
  }),
};
