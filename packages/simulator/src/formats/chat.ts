import type { Tool } from '../script.ts';
import { demand, fromDataUrl, readConversation, type Said } from './conversation.ts';
import { type Completion, contentText, type Format, halves, objectIn } from './format.ts';
import { openaiError, openaiRefusal } from './openai-errors.ts';

interface Message {
  role: Said['role'] | 'developer';
  content?: string | { text?: string; image_url?: { url: string }; file?: { file_data: string } }[] | null;
  reasoning_content?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

interface Request {
  model: string;
  messages: Message[];
  tools?: { function: { name: string; description?: string; parameters?: Tool['input'] } }[];
  max_tokens?: number;
  max_completion_tokens?: number;
  temperature?: number;
  response_format?: { json_schema?: { schema: unknown } };
  stream?: boolean;
  stream_options?: { include_usage?: boolean };
}

/** Many providers speak this format, so whose rules hold is told from the model's name. */
function check({ model, messages }: Request): void {
  const asked = messages.findLastIndex(({ role }) => role === 'user');
  for (const [index, { role, content, tool_calls: calls, reasoning_content: reasoning }] of messages.entries()) {
    if (role === 'assistant')
      demand(content || calls?.length, `messages[${index}] has neither content nor tool_calls.`);
    if (role === 'tool') demand(typeof content === 'string', `messages[${index}].content must be a string.`);
    if (/mistral/.test(model))
      demand(role !== 'user' || messages[index - 1]?.role !== 'tool', "Unexpected role 'user' after role 'tool'");
    // Before its fourth version, DeepSeek wants back only the reasoning since the user last spoke.
    if (/deepseek/.test(model) && calls && (index > asked || /v4/.test(model)))
      demand(
        reasoning !== undefined,
        `Missing \`reasoning_content\` field in the assistant message at index ${index}.`,
      );
    for (const { id, function: called } of calls ?? []) {
      if (/gpt/.test(model))
        demand(id.length <= 40, `Invalid 'messages[${index}].tool_calls[0].id': over 40 characters.`);
      if (/mistral/.test(model)) demand(/^[a-zA-Z0-9]{9}$/.test(id), `Tool call id ${id} must be 9 letters or digits.`);
      demand(called.arguments.startsWith('{'), `The arguments of the tool call ${id} are not an object.`);
    }
  }
}

function saidIn({ role, content, tool_calls: calls, tool_call_id: answers }: Message): Said {
  const urls = Array.isArray(content)
    ? content.flatMap((part) => part.image_url?.url ?? part.file?.file_data ?? [])
    : [];
  return {
    role: role === 'developer' ? 'system' : role,
    text: contentText(content),
    calls: calls?.map(({ id, function: called }) => ({ id, name: called.name, arguments: objectIn(called.arguments) })),
    answers,
    files: urls.map(fromDataUrl),
  };
}

function finishOf({ ending, calls }: Completion): string {
  return ending === 'length' ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop';
}

function callsOf({ calls }: Completion): { id: string; type: string; function: { name: string; arguments: string } }[] {
  return calls.map(({ id, serial, ...called }) => ({ id: id ?? `call${serial}`, type: 'function', function: called }));
}

/** Groq has its own name for the field. */
function thinking({ reasoning }: Completion): object {
  return { reasoning_content: reasoning, reasoning };
}

function envelope({ model }: Completion, object: string): object {
  return { id: 'chatcmpl-simulated', object, created: 0, model };
}

function usageOf({ usage }: Completion): object | undefined {
  return (
    usage && { prompt_tokens: usage.input, completion_tokens: usage.output, total_tokens: usage.input + usage.output }
  );
}

function saying(answer: Completion, text: string): object {
  return { role: 'assistant', ...(answer.ending === 'refusal' ? { content: null, refusal: text } : { content: text }) };
}

/** OpenAI's chat completions, which DeepSeek, Groq and compatible servers speak too. */
export const chat: Format = {
  name: 'chat',
  path: /\/chat\/completions$/,
  read(body) {
    const request: Request = JSON.parse(body);
    check(request);
    const {
      model,
      messages,
      tools,
      max_tokens,
      max_completion_tokens,
      temperature,
      response_format,
      stream,
      stream_options,
      ...options
    } = request;
    const offered = tools?.map(({ function: { parameters, name, description } }) => ({
      name,
      description,
      input: parameters,
    }));
    return {
      model,
      ...readConversation(messages.map(saidIn), offered),
      maxTokens: max_completion_tokens ?? max_tokens,
      temperature,
      schema: response_format?.json_schema?.schema,
      options,
      stream: stream ?? false,
      wantsUsage: !stream || stream_options?.include_usage === true,
    };
  },
  whole(answer) {
    const calling = answer.calls.length > 0 && { content: answer.text || null, tool_calls: callsOf(answer) };
    const message = { ...saying(answer, answer.text), ...thinking(answer), ...calling };
    return {
      ...envelope(answer, 'chat.completion'),
      choices: [{ index: 0, message, finish_reason: finishOf(answer) }],
      usage: usageOf(answer),
    };
  },
  streamed(answer, wantsUsage) {
    const chunk = (fields: object): { data: object } => ({
      data: { ...envelope(answer, 'chat.completion.chunk'), ...fields },
    });
    const deltas = [
      ...(answer.reasoning ? [thinking(answer)] : []),
      ...halves(answer.text).map((text) => saying(answer, text)),
      ...callsOf(answer).flatMap(({ function: { name, arguments: text }, ...call }, index) => [
        { tool_calls: [{ index, ...call, function: { name, arguments: '' } }] },
        ...halves(text).map((half) => ({ tool_calls: [{ index, function: { arguments: half } }] })),
      ]),
    ];
    return {
      opening: deltas.map((delta) => chunk({ choices: [{ index: 0, delta, finish_reason: null }] })),
      ending: [
        // Groq reports the usage here, unasked. Other clients ignore the field.
        chunk({
          choices: [{ index: 0, delta: {}, finish_reason: finishOf(answer) }],
          x_groq: { usage: usageOf(answer) },
        }),
        ...(answer.usage && wantsUsage ? [chunk({ choices: [], usage: usageOf(answer) })] : []),
        { data: '[DONE]' },
      ],
    };
  },
  error: openaiError,
  refusal: openaiRefusal,
  streamError: {
    data: { error: { message: 'The engine is currently overloaded.', type: 'server_error', code: null } },
  },
};
