import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { type Script, startSimulator } from '@reweave/simulator';
import { onTestFinished } from 'vitest';
import { CircuitBreakerRegistry } from '../../breakers/index.ts';
import { loadSettings } from '../../settings/index.ts';
import { scratchDirectory } from '../../store/testing/scratch-store.ts';
import { createModels } from '../create-models.ts';

export const KEY = 'test-key-7c1e90ab34';

/** A hand-scripted server, for replies that the simulator has no word for. It keeps the requests that it was sent. */
export async function serverThat(handle: (response: ServerResponse, request) => void) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const request = { url: incoming.url, headers: incoming.headers, body: JSON.parse((await text(incoming)) || '{}') };
    requests.push(request);
    handle(response, request);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { baseUrl: `http://127.0.0.1:${server.address().port}/v1`, requests };
}

/** Models on simulated providers, over HTTP. Each `ask` also gives the attempts that it put on record. */
export async function simulatedModels(
  providers: Record<string, object>,
  script?: Script,
  { breaker = {}, env = {}, ...rest } = {},
) {
  const simulator = await startSimulator({ script });
  onTestFinished(() => simulator.close());
  const entries = Object.entries(providers).map(([name, entry]) => [
    name,
    { baseUrl: simulator.baseUrl(name), apiKeyEnv: 'TEST_KEY', ...entry },
  ]);
  const config = { providers: Object.fromEntries(entries), ...rest };
  const settings = await loadSettings({ directory: scratchDirectory(), config, env: { TEST_KEY: KEY, ...env } });
  const breakers = new CircuitBreakerRegistry(breaker);
  const models = createModels(settings, breakers);

  async function ask(
    chain: string[],
    { signal = new AbortController().signal, allowedCalls = Infinity, redactor, heldFiles, watch, ...request } = {},
  ) {
    const attempts = [];
    const recorder = {
      calling: async (call) => (attempts.length < allowedCalls ? attempts.push({ ...call }) : undefined),
      called: (attempt, result) => Object.assign(attempts[attempt - 1], result, { ended: true }),
    };
    const reply = await models.ask(
      { models: chain, prompt: 'Say it.', ...request },
      { signal, recorder, redactor, files: heldFiles, watch },
    );
    return { ...reply, attempts };
  }

  const callsTo = (provider: string) => simulator.calls.filter((call) => call.provider === provider);
  return { ask, breakers, callsTo, settings, simulator };
}
