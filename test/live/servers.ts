// biome-ignore-all lint/suspicious/noUndeclaredEnvVars: Turborepo does not run the live tests.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, openSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CACHE, programAt, run, weightsOf } from './cache.ts';

/** A Hugging Face repository of a chat model whose weights are one safetensors file. */
export const LIVE_MODEL = process.env.REWEAVE_LIVE_MODEL ?? 'HuggingFaceTB/SmolLM2-360M-Instruct';
/** What both servers call it. */
export const MODEL_NAME = basename(LIVE_MODEL).toLowerCase();

export interface OllamaModel {
  repository: string;
  /** In Ollama's syntax, in place of the one that comes with the weights. */
  template?: string;
}

export interface ServerOptions {
  /** The context window, in tokens. */
  window: number;
}

/** A real model server on loopback, which answers one call at a time. Its log is in the cache folder. */
export interface ModelServer {
  port: number;
  baseUrl: string;
  /** Ends it at once, as a crash would, with the processes that it has started. */
  kill(): Promise<void>;
}

const THREADS = process.env.REWEAVE_LIVE_THREADS ?? '1';

async function freePort(): Promise<number> {
  const holder = createServer().listen(0, '127.0.0.1');
  await once(holder, 'listening');
  const { port } = holder.address() as AddressInfo;
  await once(holder.close(), 'close');
  return port;
}

async function launch(
  program: string,
  args: string[],
  env: object,
  port: number,
  readyPath: string,
): Promise<ModelServer> {
  const logPath = join(CACHE, `${basename(program)}.log`);
  const log = openSync(logPath, 'w');
  const child = spawn(program, args, { env: { ...env }, detached: true, stdio: ['ignore', log, log] });
  const isRunning = (): boolean => child.exitCode === null && child.signalCode === null;
  const exited = once(child, 'exit');
  const kill = async (): Promise<void> => {
    if (isRunning()) process.kill(-(child.pid as number), 'SIGKILL');
    await exited;
  };
  process.once('exit', kill);
  const origin = `http://127.0.0.1:${port}`;
  while (!(await fetch(origin + readyPath).catch(() => undefined))?.ok) {
    if (!isRunning()) throw new Error(`${program} ended as it started. See ${logPath}.`);
    await sleep(100);
  }
  return { port, baseUrl: `${origin}/v1`, kill };
}

/** Also gives the GGUF file that Ollama has made of the weights, which it does on the first start. */
export async function startOllama(
  { window }: ServerOptions,
  { repository, template }: OllamaModel = { repository: LIVE_MODEL },
): Promise<ModelServer & { gguf: string }> {
  const name = basename(repository).toLowerCase();
  const [program, weights, port] = await Promise.all([programAt('ollama'), weightsOf(repository), freePort()]);
  // A home of its own keeps it from the user's models and account.
  const home = join(CACHE, 'ollama', name);
  mkdirSync(home, { recursive: true });
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    OLLAMA_HOST: `127.0.0.1:${port}`,
    OLLAMA_NO_CLOUD: '1',
    OLLAMA_NUM_PARALLEL: '1',
    OLLAMA_CONTEXT_LENGTH: String(window),
  };
  const server = await launch(program, ['serve'], env, port, '/api/version');
  const ollama = async (...args: string[]): Promise<string> => (await run(program, args, { env })).stdout;
  const create = (from: string, ...flags: string[]): Promise<string> => {
    const lines = [`FROM ${from}`, `PARAMETER num_thread ${THREADS}`, template && `TEMPLATE """${template}"""`];
    writeFileSync(join(home, 'Modelfile'), lines.join('\n'));
    return ollama('create', name, '-f', join(home, 'Modelfile'), ...flags);
  };
  await ((await ollama('list')).includes(name) ? create(name) : create(weights, '--quantize', 'q8_0'));
  const [, gguf = ''] = /^FROM (.*)/m.exec(await ollama('show', name, '--modelfile')) ?? [];
  return { ...server, gguf };
}

export async function startLlamaCpp({ window, gguf }: ServerOptions & { gguf: string }): Promise<ModelServer> {
  const [program, port] = await Promise.all([programAt('llama-server'), freePort()]);
  const options = {
    model: gguf,
    alias: MODEL_NAME,
    host: '127.0.0.1',
    port,
    'ctx-size': window,
    threads: THREADS,
    parallel: 1,
  };
  const args = Object.entries(options).flatMap(([name, value]) => [`--${name}`, String(value)]);
  return launch(program, [...args, '--offline', '--no-webui'], { PATH: process.env.PATH }, port, '/health');
}
