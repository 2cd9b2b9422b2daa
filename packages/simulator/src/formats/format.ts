import type { Call, ErrorFault } from '../script.ts';

export interface Completion {
  model: string;
  text: string;
  reasoning?: string;
  /** `arguments` is their text, and `serial` is unique in its provider. */
  calls: { id?: string; serial: string; name: string; arguments: string }[];
  ending: 'stop' | 'length' | 'refusal';
  usage?: { input: number; output: number };
}

export type ParsedRequest = Omit<Call, 'provider' | 'format' | 'key' | 'count' | 'random' | 'at' | 'fault'> & {
  /** False for a stream that would have had to ask for it. */
  wantsUsage: boolean;
};

export interface StreamEvent {
  event?: string;
  data: unknown;
}

/** One provider's wire format. */
export interface Format {
  name: Call['format'];
  path: RegExp;
  /** Throws a `Refusal` for a request that the real provider would refuse. */
  read(body: string, path: string): ParsedRequest;
  whole(answer: Completion): unknown;
  /** `ending` holds the finish reason, and is what a broken stream never sends. */
  streamed(answer: Completion, wantsUsage: boolean): { opening: StreamEvent[]; ending: StreamEvent[] };
  error(
    fault: ErrorFault,
    call: Call,
    waitMs?: number,
  ): { status: number; headers?: Record<string, string>; body: unknown };
  /** The body of a 400. */
  refusal(message: string): unknown;
  streamError: StreamEvent;
}

export function contentText(content: string | { text?: string }[] | null = ''): string {
  return typeof content === 'string' ? content : (content ?? []).map(({ text = '' }) => text).join('');
}

/** Arguments as an object, which is empty if they are cut off. */
export function objectIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return {};
  }
}

/** The text as a stream's two deltas. */
export function halves(text: string): string[] {
  const middle = Math.ceil(text.length / 2);
  return [text.slice(0, middle), text.slice(middle)];
}

export function inputTextOf({ messages, tools }: Call): string {
  const said = messages.map(({ text, calls }) => text + (calls.length > 0 ? JSON.stringify(calls) : ''));
  return said.join('') + (tools.length > 0 ? JSON.stringify(tools) : '');
}

export function tokensIn(text: string): number {
  return Math.ceil(text.length / 4);
}

/** An event that is named after its type, as Anthropic and OpenAI's Responses API send them. */
export function namedEvent(type: string, fields: object = {}): StreamEvent {
  return { event: type, data: { type, ...fields } };
}

export function retryAfter(waitMs?: number): Record<string, string> {
  return waitMs === undefined ? {} : { 'retry-after': String(waitMs / 1000) };
}
