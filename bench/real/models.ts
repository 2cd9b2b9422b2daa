// The real models, behind a record on disk that lets a run resume and lets systems share an answer.
import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { CACHE } from '../../test/live/cache.ts';
import { type ModelServer, startOllama } from '../../test/live/servers.ts';
import type { Message } from './kinds.ts';

/** From the weaker to the stronger. */
export const MODELS = ['SmolLM2-135M-Instruct', 'SmolLM2-360M-Instruct'];
const RECORD = join(CACHE, 'answers');

/** All of a request that bears on its answer. */
export interface Question {
  model: string;
  messages: Message[];
  schema: unknown;
  temperature: number;
  max_tokens: number;
  window: number;
}

export interface Reply {
  status: number;
  body: {
    choices?: [{ finish_reason: string; message: { content: string } }];
    usage?: { prompt_tokens: number; completion_tokens: number; total_tokens: number };
    error?: { message: string };
  };
}

export interface Models {
  /** The same question with the same `draw` always gets the same reply. */
  ask(question: Question, draw: string): Promise<Reply>;
  close(): Promise<void>;
}

interface OllamaReply {
  error?: string;
  message: { content: string };
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
}

/** Only Ollama's own API can be told to refuse a prompt that is too long. Otherwise it drops the examples unseen. */
async function generate({ port }: ModelServer, question: Question, seed: number): Promise<Reply> {
  const { model, messages, schema, temperature, max_tokens, window } = question;
  // Ollama's default penalty on repetition works against copying from the prompt.
  const options = { temperature, repeat_penalty: 1, num_predict: max_tokens, num_ctx: window, seed };
  const response = await fetch(`http://127.0.0.1:${port}/api/chat`, {
    method: 'POST',
    body: JSON.stringify({ model, messages, format: schema, options, stream: false, truncate: false, shift: false }),
  });
  const { error, message, done_reason, prompt_eval_count, eval_count } = (await response.json()) as OllamaReply;
  if (error?.includes('context length')) return { status: response.status, body: { error: { message: error } } };
  if (error) throw new Error(`Ollama failed: ${error}`);
  // Ollama breaks off an answer that repeats one token over and over, and then gives no reason and no counts.
  const input = prompt_eval_count ?? Math.ceil(JSON.stringify(messages).length / 4);
  const output = eval_count ?? max_tokens;
  const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
  return { status: 200, body: { choices: [{ finish_reason: done_reason ?? 'length', message }], usage } };
}

/** A server starts when it is first needed. Ask one question at a time. */
export function openModels(): Models {
  const servers = new Map<string, ModelServer>();

  async function serverFor({ model, window }: Question): Promise<ModelServer> {
    const server = servers.get(model) ?? (await startOllama({ window }, { repository: `HuggingFaceTB/${model}` }));
    servers.set(model, server);
    return server;
  }

  return {
    async ask(question, draw) {
      const key = hash('sha256', JSON.stringify([question, draw]));
      const path = join(RECORD, `${key}.json`);
      if (existsSync(path)) return JSON.parse(await readFile(path, 'utf8')).reply;
      const reply = await generate(await serverFor(question), question, Number.parseInt(key.slice(0, 7), 16));
      await mkdir(RECORD, { recursive: true });
      await writeFile(`${path}.part`, JSON.stringify({ draw, question, reply }));
      await rename(`${path}.part`, path);
      return reply;
    },
    close: async () => void (await Promise.all([...servers.values()].map((server) => server.kill()))),
  };
}
