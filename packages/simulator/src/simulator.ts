import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { anthropic } from './formats/anthropic.ts';
import { chat } from './formats/chat.ts';
import { Refusal } from './formats/conversation.ts';
import type { ParsedRequest } from './formats/format.ts';
import { google } from './formats/google.ts';
import { responses } from './formats/responses.ts';
import { respond, sendRaw } from './respond.ts';
import { type Call, type Fault, faultFor, type Reply, type Script } from './script.ts';

const FORMATS = [chat, responses, anthropic, google];
const KEPT_CALLS = 1_000;

export interface SimulatorOptions {
  seed?: number;
  script?: Script;
}

export interface Simulator {
  /** The address of a provider of that name, in whichever format its client speaks. */
  baseUrl(provider: string): string;
  /** The last 1,000, oldest first, less those that were refused as malformed. */
  readonly calls: readonly Call[];
  /** Lays a fault, or fields such as `rate` and `latencyMs`, over what the script replies for that provider. */
  break(provider: string, fault: Fault | Reply): void;
  mend(provider: string): void;
  readonly broken: ReadonlyMap<string, Reply>;
  close(): Promise<void>;
}

function randomFrom(...parts: unknown[]): number {
  return createHash('sha256').update(JSON.stringify(parts)).digest().readUInt32BE() / 2 ** 32;
}

function keyOf({ headers }: IncomingMessage): string | undefined {
  return (
    (headers['x-api-key'] ?? headers['x-goog-api-key'])?.toString() ?? headers.authorization?.replace('Bearer ', '')
  );
}

/** Starts any number of simulated LLM providers on one loopback port. */
export async function startSimulator({ seed = 0, script }: SimulatorOptions = {}): Promise<Simulator> {
  const calls: Call[] = [];
  const counts = new Map<string, number>();
  const broken = new Map<string, Reply>();

  function note(provider: string, details: Omit<Call, 'provider' | 'count' | 'random' | 'at'>): Call {
    const count = (counts.get(provider) ?? 0) + 1;
    counts.set(provider, count);
    const call = { provider, ...details, count, random: randomFrom(seed, provider, count), at: Date.now() };
    if (calls.push(call) > KEPT_CALLS) calls.shift();
    return call;
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = new URL(request.url ?? '', 'http://simulator').pathname;
    const format = FORMATS.find((candidate) => candidate.path.test(path));
    if (!format)
      return sendRaw(response, { status: 404, body: { error: { message: `Unknown request URL: ${path}` } } });
    const provider = decodeURIComponent(path.split('/')[1] ?? '');
    let read: ParsedRequest;
    try {
      read = format.read(await text(request), path);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return sendRaw(response, { status: 400, body: format.refusal(error.message) });
    }
    const { wantsUsage, ...question } = read;
    const call = note(provider, { ...question, format: format.name, key: keyOf(request) });
    const scripted = await script?.(call);
    const reply = overlay(typeof scripted === 'string' ? { text: scripted } : (scripted ?? {}), broken.get(provider));
    call.fault = faultFor(reply, call);
    if (reply.latencyMs) await sleep(reply.latencyMs, undefined, { ref: false });
    respond(response, format, call, reply, wantsUsage);
  }

  const server = createServer((request, response) => {
    handle(request, response).catch((error) =>
      sendRaw(response, { status: 400, body: { error: { message: `The simulator could not answer: ${error}` } } }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    baseUrl: (provider) => `${origin}/${encodeURIComponent(provider)}/v1`,
    calls,
    broken,
    break: (provider, fault) => void broken.set(provider, typeof fault === 'string' ? { fault } : fault),
    mend: (provider) => void broken.delete(provider),
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

/** A fault that is laid over a reply does not inherit the conditions of the reply's own. */
function overlay(reply: Reply, over?: Reply): Reply {
  return { ...reply, ...(over?.fault && { rate: undefined, aboveLength: undefined, waitMs: undefined }), ...over };
}
