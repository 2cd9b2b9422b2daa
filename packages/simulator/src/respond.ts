import type { ServerResponse } from 'node:http';
import { type Completion, type Format, inputTextOf, type StreamEvent, tokensIn } from './formats/format.ts';
import { type Call, ERRORS, type Fault, type Reply } from './script.ts';

/** A good reply's bytes, in two parts, and what could stand in for the second. */
interface Body {
  opening: string;
  ending: string;
  garbage: string;
  error: string;
}

type Delivery = (response: ServerResponse, body: Body) => void;

const TOKENS_A_FILE = 1_000;

const firstHalf = (text: string): string => text.slice(0, Math.ceil(text.length / 2));

type Content = Pick<Completion, 'text' | 'calls' | 'ending'>;

function cutShort({ text, calls }: Content): Pick<Completion, 'text' | 'calls'> {
  const last = calls.at(-1);
  return last
    ? { text, calls: calls.with(-1, { ...last, arguments: firstHalf(last.arguments) }) }
    : { text: firstHalf(text), calls };
}

const BAD_ANSWERS: Partial<Record<Fault, (meant: Content) => Content>> = {
  truncation: (meant) => ({ ...cutShort(meant), ending: 'length' }),
  refusal: () => ({ text: 'I cannot help with that request.', calls: [], ending: 'refusal' }),
  empty: () => ({ text: '', calls: [], ending: 'stop' }),
  malformed: (meant) => ({ ...cutShort(meant), ending: 'stop' }),
};

const BAD_DELIVERIES: Partial<Record<Fault, Delivery>> = {
  hang: () => {},
  reset: (response) => response.socket?.resetAndDestroy(),
  cut: (response, { opening }) => response.write(opening, () => response.destroy()),
  stall: (response, { opening }) => response.write(opening),
  'early-end': (response, { opening }) => response.end(opening),
  garbled: (response, { opening, garbage, ending }) => response.end(opening + garbage + ending),
  'stream-error': (response, { error }) => response.end(error),
};

/** What llama.cpp b9222 and Ollama 0.24 were seen to send. */
const LOCAL_ERRORS: Partial<Record<Fault, Reply['raw']>> = {
  loading: { status: 503, body: { error: { message: 'Loading model', type: 'unavailable_error', code: 503 } } },
  'bad-schema': { status: 500, body: { error: { message: 'invalid JSON schema in format', type: 'api_error' } } },
};

const deliverWhole: Delivery = (response, { opening, ending }) => response.end(opening + ending);

function written(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function answerTo(call: Call, reply: Reply): Completion {
  const calls = (reply.calls ?? []).map(({ id, name, arguments: given = {} }, place) => ({
    id,
    serial: (call.count * 100 + place).toString(36).padStart(5, '0'),
    name:
      (call.tools.find((tool) => tool.name === name) ?? call.tools.find((tool) => tool.name.endsWith(name)))?.name ??
      name,
    arguments: written(given),
  }));
  const meant: Content = {
    text: reply.text ?? JSON.stringify(reply.json) ?? (calls.length > 0 ? '' : 'OK'),
    calls,
    ending: 'stop',
  };
  const content = (call.fault && BAD_ANSWERS[call.fault]?.(meant)) ?? meant;
  const input = Math.min(tokensIn(inputTextOf(call)) + call.files.length * TOKENS_A_FILE, reply.window ?? Infinity);
  const output = tokensIn(
    (reply.reasoning ?? '') + content.text + content.calls.map((made) => made.name + made.arguments).join(''),
  );
  return {
    model: call.model,
    ...content,
    reasoning: reply.reasoning,
    usage: (reply.usage ?? { input, output }) || undefined,
  };
}

function streamedBody(format: Format, answer: Completion, wantsUsage: boolean): Body {
  const frames = (events: StreamEvent[]): string =>
    events.map(({ event, data }) => `${event ? `event: ${event}\n` : ''}data: ${written(data)}\n\n`).join('');
  const { opening, ending } = format.streamed(answer, wantsUsage);
  const error = frames([...opening, format.streamError]);
  return { opening: frames(opening), ending: frames(ending), garbage: frames([{ data: '{"del' }]), error };
}

function plainBody(format: Format, answer: Completion): Body {
  const whole = written(format.whole(answer));
  const opening = firstHalf(whole);
  return { opening, ending: whole.slice(opening.length), garbage: '"\n', error: written(format.streamError.data) };
}

export function sendRaw(response: ServerResponse, { status, headers, body }: NonNullable<Reply['raw']>): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(written(body));
}

export function respond(response: ServerResponse, format: Format, call: Call, reply: Reply, wantsUsage: boolean): void {
  const error = ERRORS.find((fault) => fault === call.fault);
  const raw = error ? format.error(error, call, reply.waitMs) : ((call.fault && LOCAL_ERRORS[call.fault]) ?? reply.raw);
  if (raw) {
    sendRaw(response, raw);
    return;
  }
  response.setHeader('content-type', call.stream ? 'text/event-stream' : 'application/json');
  const deliver = (call.fault && BAD_DELIVERIES[call.fault]) ?? deliverWhole;
  const body = (call.stream ? streamedBody : plainBody)(format, answerTo(call, reply), wantsUsage);
  if (reply.endsAfter) {
    response.write(body.opening);
    const rest = { ...body, opening: '', error: body.error.replace(body.opening, '') };
    void reply.endsAfter.then(() => deliver(response, rest));
  } else deliver(response, body);
}
