import type { Call, ErrorFault } from '../script.ts';

export interface Answer {
  model: string;
  text: string;
  ending: 'stop' | 'length' | 'refusal';
  usage?: { input: number; output: number };
}

export type Question = Pick<Call, 'model' | 'prompt' | 'system' | 'maxTokens' | 'temperature' | 'schema' | 'stream'> & {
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
  read(body: string, path: string): Question;
  whole(answer: Answer): unknown;
  /** `ending` holds the finish reason, and is what a broken stream never sends. */
  streamed(answer: Answer, wantsUsage: boolean): { opening: StreamEvent[]; ending: StreamEvent[] };
  error(
    fault: ErrorFault,
    call: Call,
    waitMs?: number,
  ): { status: number; headers?: Record<string, string>; body: unknown };
  streamError: StreamEvent;
}

export type Content = string | { text?: string }[];

export interface Message {
  role?: string;
  content?: Content;
}

export function textOf(content: Content = ''): string {
  return typeof content === 'string' ? content : content.map(({ text = '' }) => text).join('');
}

export function readMessages(messages: Message[]): Pick<Call, 'prompt' | 'system'> {
  const from = (...roles: string[]): string =>
    messages.flatMap(({ role = 'user', content }) => (roles.includes(role) ? [textOf(content)] : [])).join('\n');
  return { prompt: from('user'), system: from('system', 'developer') || undefined };
}

/** The text as a stream's two deltas. */
export function halves(text: string): string[] {
  const middle = Math.ceil(text.length / 2);
  return [text.slice(0, middle), text.slice(middle)];
}

export function tokensIn(text: string): number {
  return Math.ceil(text.length / 4);
}

/** An event that is named after its type, as Anthropic and OpenAI's Responses API send them. */
export function named(type: string, fields: object = {}): StreamEvent {
  return { event: type, data: { type, ...fields } };
}

export function retryAfter(waitMs?: number): Record<string, string> {
  return waitMs === undefined ? {} : { 'retry-after': String(waitMs / 1000) };
}
