import { isJsonObject, type Json, type JsonObject } from '@reweave/engine';
import { httpFetch } from '../http-fetch.ts';
import type { ProviderSettings, Settings } from '../settings/settings.ts';
import { tryParseJson } from '../values/json-values.ts';

/** The name of the built-in provider. */
export const OLLAMA = 'ollama';

const PORT = '11434';
const LOOK_UP_MS = 5_000;

/** Reads `OLLAMA_HOST` as Ollama's own client does: the scheme, the host and the port may each be left out. */
export function ollamaUrl(env: Settings['env']): string {
  const written = (env.OLLAMA_HOST ?? '').trim().replace(/^(?=:\d|$)/, '127.0.0.1');
  const hasScheme = written.includes('://');
  const address = hasScheme ? written : `http://${written}`;
  if (!URL.canParse(address)) return ollamaUrl({});
  const url = new URL(address);
  if (!hasScheme && !/:\d+(\/|$)/.test(written)) url.port = PORT;
  if (['0.0.0.0', '[::]'].includes(url.hostname)) url.hostname = '127.0.0.1';
  return `${url.origin}${url.pathname.replace(/(\/v1)?\/?$/, '')}/v1`;
}

/** A user's own Ollama, known by the provider's name or by its port. */
export function isOllama({ name, baseUrl }: ProviderSettings): boolean {
  if (!baseUrl) return false;
  const { hostname, port } = new URL(baseUrl);
  return (name === OLLAMA || port === PORT) && !/(^|\.)ollama\.com$/.test(hostname);
}

/** Ollama passes calls for such a model on to its paid service. */
export function isCloudModel(name: string): boolean {
  return /[:-]cloud$/.test(name);
}

/** Asks Ollama's own API, which lies beside the compatible one. Any failure gives an empty answer. */
async function lookUp(baseUrl: string, path: string, env: Settings['env'], body?: JsonObject): Promise<JsonObject> {
  const init = { signal: AbortSignal.timeout(LOOK_UP_MS), ...(body && { method: 'POST', body: JSON.stringify(body) }) };
  const answer = await httpFetch(`${baseUrl.replace(/\/v1$/, '')}/api/${path}`, init, env)
    .then(async (response) => tryParseJson(await response.text()))
    .catch(() => undefined);
  return isJsonObject(answer) ? answer : {};
}

function objectsIn(list: Json | undefined): JsonObject[] {
  return Array.isArray(list) ? list.filter(isJsonObject) : [];
}

/** The newest model that Ollama holds on its own machine and that can chat, or why there is none. */
export async function findLocalModel({ providers, env }: Settings): Promise<{ model: string } | { lack: string }> {
  const baseUrl = providers.get(OLLAMA)?.baseUrl ?? ollamaUrl(env);
  const { models } = await lookUp(baseUrl, 'tags', env);
  if (models === undefined) return { lack: `start Ollama, which does not answer at ${new URL(baseUrl).host}` };
  for (const { name, remote_host: remoteHost } of objectsIn(models)) {
    if (typeof name !== 'string' || remoteHost || isCloudModel(name)) continue;
    const { capabilities } = await lookUp(baseUrl, 'show', env, { model: name });
    const chats = Array.isArray(capabilities) ? capabilities.includes('completion') : !name.includes('embed');
    if (chats) return { model: `${OLLAMA}/${name}` };
  }
  return { lack: 'give Ollama a chat model with `ollama pull`, as it has none' };
}

/** The context window, in tokens, that a model is loaded with at present. */
export async function loadedWindow(baseUrl: string, name: string, env: Settings['env']): Promise<number | undefined> {
  const names = [name, `${name}:latest`].map((form) => form.toLowerCase());
  const { models } = await lookUp(baseUrl, 'ps', env);
  const window = objectsIn(models).find((model) => names.includes(String(model.name).toLowerCase()))?.context_length;
  return typeof window === 'number' ? window : undefined;
}
