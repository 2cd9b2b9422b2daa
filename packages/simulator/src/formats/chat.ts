import { type Answer, type Format, halves, type Message, readMessages } from './format.ts';
import { openaiError } from './openai-errors.ts';

interface Request {
  model: string;
  messages: Message[];
  max_tokens?: number;
  max_completion_tokens?: number;
  temperature?: number;
  response_format?: { json_schema?: { schema: unknown } };
  stream?: boolean;
  stream_options?: { include_usage?: boolean };
}

const FINISH_REASONS = { stop: 'stop', length: 'length', refusal: 'stop' };

function envelope({ model }: Answer, object: string): object {
  return { id: 'chatcmpl-simulated', object, created: 0, model };
}

function usageOf({ usage }: Answer): object | undefined {
  return (
    usage && { prompt_tokens: usage.input, completion_tokens: usage.output, total_tokens: usage.input + usage.output }
  );
}

function saying(answer: Answer, text: string): object {
  return { role: 'assistant', ...(answer.ending === 'refusal' ? { content: null, refusal: text } : { content: text }) };
}

/** OpenAI's chat completions, which DeepSeek, Groq and compatible servers speak too. */
export const chat: Format = {
  name: 'chat',
  path: /\/chat\/completions$/,
  read(body) {
    const request: Request = JSON.parse(body);
    return {
      model: request.model,
      ...readMessages(request.messages),
      maxTokens: request.max_completion_tokens ?? request.max_tokens,
      temperature: request.temperature,
      schema: request.response_format?.json_schema?.schema,
      stream: request.stream ?? false,
      wantsUsage: !request.stream || request.stream_options?.include_usage === true,
    };
  },
  whole: (answer) => ({
    ...envelope(answer, 'chat.completion'),
    choices: [{ index: 0, message: saying(answer, answer.text), finish_reason: FINISH_REASONS[answer.ending] }],
    usage: usageOf(answer),
  }),
  streamed(answer, wantsUsage) {
    const chunk = (fields: object): { data: object } => ({
      data: { ...envelope(answer, 'chat.completion.chunk'), ...fields },
    });
    return {
      opening: halves(answer.text).map((text) =>
        chunk({ choices: [{ index: 0, delta: saying(answer, text), finish_reason: null }] }),
      ),
      ending: [
        // Groq reports the usage here, unasked. Other clients ignore the field.
        chunk({
          choices: [{ index: 0, delta: {}, finish_reason: FINISH_REASONS[answer.ending] }],
          x_groq: { usage: usageOf(answer) },
        }),
        ...(answer.usage && wantsUsage ? [chunk({ choices: [], usage: usageOf(answer) })] : []),
        { data: '[DONE]' },
      ],
    };
  },
  error: openaiError,
  streamError: {
    data: { error: { message: 'The engine is currently overloaded.', type: 'server_error', code: null } },
  },
};
