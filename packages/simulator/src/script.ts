/** Answered with an error status, in the format of the provider that was asked. */
export const ERRORS = ['rate-limit', 'overload', 'server-error', 'auth', 'quota', 'no-such-model', 'overflow'] as const;
export type ErrorFault = (typeof ERRORS)[number];

export const FAULTS = [
  ...ERRORS,
  // A well-formed 200 with a bad answer. `malformed` is half of the text, with a normal stop.
  'truncation',
  'refusal',
  'empty',
  'malformed',
  // No byte at all: the connection is held, or reset.
  'hang',
  'reset',
  // Half of the reply, and then: a closed connection, silence, a clean end, a chunk that is no JSON, or an error event.
  'cut',
  'stall',
  'early-end',
  'garbled',
  'stream-error',
  // As llama.cpp answers while it starts.
  'loading',
  // As Ollama answers a schema that it cannot turn into a grammar: with a 500. Calls with no schema get the answer.
  'bad-schema',
] as const;
export type Fault = (typeof FAULTS)[number];

export interface Tool {
  name: string;
  description?: string;
  input?: Record<string, unknown>;
}

export interface ReceivedFile {
  type: string;
  bytes: Buffer;
}

export interface ScriptedToolCall {
  /** The end of an offered tool's name will do. */
  name: string;
  /** A string is sent as it is, in the formats that send arguments as text. */
  arguments?: unknown;
  /** By default one in the provider's own style. */
  id?: string;
}

export interface Call {
  /** The name given to `baseUrl`. */
  provider: string;
  model: string;
  /** All that the user said. */
  prompt: string;
  system?: string;
  /** The whole conversation. */
  messages: { role: 'system' | 'user' | 'assistant' | 'tool'; text: string; calls: ScriptedToolCall[] }[];
  tools: Tool[];
  /** How many earlier replies called tools. */
  turns: number;
  /** Of all earlier tool calls, in order. */
  results: string[];
  /** The images and PDFs anywhere in the conversation. */
  files: ReceivedFile[];
  /** The request's fields that none of these stands for, as they were sent. */
  options: Record<string, unknown>;
  maxTokens?: number;
  temperature?: number;
  /** The JSON Schema that was sent as structured output. */
  schema?: unknown;
  format: 'chat' | 'responses' | 'anthropic' | 'google';
  stream: boolean;
  key?: string;
  /** Counts this provider's calls, from 1. */
  count: number;
  /** From 0 up to 1, fixed by the seed, the provider and the count. */
  random: number;
  /** Milliseconds since 1970. */
  at: number;
  /** The fault that it met, once the script has answered. */
  fault?: Fault;
}

export interface Reply {
  /** The answer is `text`, or `json` written out, or else "OK" unless it has `calls`. */
  text?: string;
  json?: unknown;
  /** Asked for together. A fault that cuts the reply short does so inside the last one's arguments. */
  calls?: ScriptedToolCall[];
  /** Comes before the answer, signed as its provider does. */
  reasoning?: string;
  fault?: Fault;
  /** The share of calls that meet the fault. The others get the answer. */
  rate?: number;
  /** Only prompts of more characters than this, with their tools' results, meet the fault. */
  aboveLength?: number;
  /** The wait that an error asks for. */
  waitMs?: number;
  /** Before the first byte. */
  latencyMs?: number;
  /** Its first part, which in a stream has all the text, is sent at once. The rest, or the fault, waits for this. */
  endsAfter?: Promise<unknown>;
  /** By default four characters are one token. `false` reports none. */
  usage?: { input: number; output: number } | false;
  /**
   * A context window in tokens. As on Ollama, a longer prompt is answered all the same, and only the count of its
   * tokens, which stops there, shows that it was cut.
   */
  window?: number;
  /** Sent as it is, in place of all of the above. */
  raw?: { status: number; headers?: Record<string, string>; body: unknown };
}

/** A string is short for `{ text }`. */
export type Script = (call: Call) => Reply | string | undefined | Promise<Reply | string | undefined>;

export function faultFor({ fault, rate = 1, aboveLength = -1 }: Reply, call: Call): Fault | undefined {
  if (fault === 'bad-schema' && call.schema === undefined) return undefined;
  return call.random < rate && [call.prompt, ...call.results].join('').length > aboveLength ? fault : undefined;
}
