// The workflows of the fixtures in `states-1.*`, and the service that their steps call.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

/** The service's address is a secret, so that a stored run finds it wherever it is opened. */
export const post = (path: string, rest = {}) => ({
  http: { method: 'POST', url: `{{ secrets.SERVICE }}/${path}`, ...rest },
});
const act = (name: string, rest = {}) => ({ ...post(name), ...rest });
const safe = (name: string, rest = {}) => act(name, { idempotent: true, ...rest });
const undoable = (name: string, rest = {}) => act(name, { undo: post(`undo-${name}`), ...rest });
const ask = (prompt: string, rest = {}, model = 'up/model') => ({ llm: { prompt, models: [model] }, ...rest });

const GRAPHS = {
  finished: { write: ask('finished'), send: act('finished', { needs: ['write'] }) },
  compacted: { book: undoable('compacted'), load: safe('compacted-load', { needs: ['book'] }) },
  dropped: { extra: safe('dropped', { optional: true, default: 'none' }) },
  failed: { book: act('failed-book'), pay: safe('failed', { needs: ['book'] }) },
  paused: { pay: safe('paused') },
  remembered: { pay: safe('remembered') },
  approval: {
    request: { ...post('approval', { headers: { 'X-Order': '{{ input.order }}' }, body: { n: 1 } }), approve: true },
    program: { run: ['echo', '{{ input.order }}'], approve: true },
    model: ask('approval-model', { approve: true }),
  },
  approved: { pay: safe('approved', { approve: true }) },
  parked: { write: ask('parked', {}, 'down/model') },
  split: { read: ask('{{ with.words | join: "-" }}', { with: { words: ['alpha', 'omega'] }, split: 'words' }) },
  undoing: {
    first: undoable('undoing-first'),
    second: undoable('undoing-second', { needs: ['first'] }),
    last: act('undoing-last', { needs: ['second'], approve: true }),
  },
  task: { work: { worker: 'jobs', with: { n: 1 } } },
  killed: { book: act('killed-book'), load: safe('killed', { needs: ['book'] }) },
  unsafe: { pay: undoable('unsafe') },
  checking: { pay: act('checking-pay', { check: post('checking') }) },
  backoff: { load: safe('backoff') },
  queued: { load: safe('queued') },
  replay: {
    hold: undoable('replay-hold', { idempotent: true }),
    mail: act('replay-mail', { needs: ['hold'] }),
    pay: safe('replay', { needs: ['mail'] }),
  },
};

/** Their escalations must not expire. */
export const WORKFLOWS = Object.fromEntries(
  Object.entries(GRAPHS).map(([name, nodes]) => [name, { nodes, escalation: { timeout: '876000h' } }]),
);
export const INPUT = { order: 'A7' };

export type Reply = { status: number; headers?: Record<string, string>; body?: object } | 'never';

/**
 * A tool's endpoint and a simulated model provider in one. A request's name is its path, or else its prompt, and it is
 * answered with that name unless `replies` says otherwise.
 */
export async function startService() {
  const requests: { name: string; key?: string }[] = [];
  const replies = new Map<string, Reply>();
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const isModel = request.url.endsWith('/chat/completions');
    const name = isModel ? JSON.parse(body).messages.at(-1).content : request.url.slice(1);
    requests.push({ name, key: request.headers['idempotency-key'] as string });
    const choices = [{ index: 0, message: { role: 'assistant', content: name }, finish_reason: 'stop' }];
    const answer = isModel ? { choices, usage: { prompt_tokens: 3, completion_tokens: 2 } } : { done: name };
    const reply = replies.get(name) ?? { status: 200, body: answer };
    if (reply === 'never') return;
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    response.end(JSON.stringify(reply.body ?? { error: { message: 'Broken' } }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const provider = { type: 'openai-compatible', baseUrl: `${url}/v1` };
  return {
    replies,
    requests,
    count: (name: string) => requests.filter((request) => request.name === name).length,
    env: { SERVICE: url, SIGNING_KEY: 'a key that signs the fixtures' },
    settings: { providers: { up: provider, down: provider }, signingKeyEnv: 'SIGNING_KEY', retention: '876000h' },
    close: () => server.close().closeAllConnections(),
  };
}
