import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pino } from 'pino';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { type Served, serve } from '../../apps/api/src/testing/served.ts';
import { runTests } from '../../packages/runtime/src/dry-runs/index.ts';
import { type Script, type Simulator, startSimulator } from '../../packages/simulator/src/index.ts';
import { codeBlocks, ROOT } from '../support/index.ts';

const FOLDER = join(ROOT, 'examples/recipes');
const HOOK_SECRET = 'a secret for the recipe';

/** The recipes as they are shipped, but for their waits. `payment` keeps its own, so that the webhook is never late. */
const files = Object.fromEntries(
  readdirSync(FOLDER).map((name) => [
    `workflows/${name}`,
    readFileSync(join(FOLDER, name), 'utf8').replace('every: 30s', 'every: 1ms'),
  ]),
);
files['workflows/unpaid.yaml'] = files['workflows/payment.yaml'].replace('timeout: 3d', 'timeout: 1ms');

/** What the service answers to each request, in turn, and what it has been sent. */
const service = { replies: {}, requests: [] };
const server = createServer(async (request, response) => {
  const line = `${request.method} ${request.url}`;
  service.requests.push(`${line} ${await text(request)}`.trim());
  const reply = (service.replies[line] ?? service.replies[line.split('?')[0]])?.shift();
  response.writeHead(reply === undefined ? 404 : 200, { 'content-type': 'application/json' });
  response.end(JSON.stringify(reply ?? {}));
});

let script: Script;
let models: Simulator;
let api: Served;

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  models = await startSimulator({ script: (call) => script(call) });
  const simulated = (name) => [name, { baseUrl: models.baseUrl(name), simulated: true, hedge: false }];
  const providers = Object.fromEntries(['anthropic', 'openai'].map(simulated));
  const config = { providers, fallback: ['openai/gpt-6-luna'], vars: { api: url, blog: url } };
  api = await serve({ files, config, env: { PAYMENT_HOOK_SECRET: HOOK_SECRET } });
  // The real time may be two o'clock.
  await api.ask('mutation { pauseSchedule(workflow: "nightly") { name } }');
});
afterAll(async () => {
  await api.close();
  await models.close();
  server.close();
});
beforeEach(() => {
  service.requests = [];
});

const outputOf = async (id) => (await api.reach(id, 'COMPLETED')).output;
const run = async (name, input = {}) => outputOf(await api.start(name, input));

async function approve(id, edits = undefined) {
  const { escalations } = await api.reach(id, 'PAUSED');
  const sentBefore = [...service.requests];
  await api.resolve({ id: escalations[0].id, action: 'APPROVE', with: edits });
  return sentBefore;
}

test('route answers from the one branch that the classification names, and gives spam no reply', async () => {
  script = ({ prompt }) =>
    prompt.startsWith('Which queue') ? { json: { queue: /\? (\w+)/.exec(prompt)[1] } } : prompt.split(':')[0];
  const replies = await Promise.all(['billing', 'technical', 'spam'].map((ticket) => run('route', { ticket })));
  expect(replies).toEqual(['Answer this question about a bill', 'Suggest a fix for this fault', null]);
});

test('the cases that docs/testing.md has for route pass', async () => {
  api.write('tests/route.yaml', codeBlocks('docs/testing.md')[0].code);
  const options = { settings: api.settings, log: pino({ level: 'silent' }), signal: new AbortController().signal };
  expect(await runTests([], options)).toMatchObject({ passed: 2, failed: 0 });
});

test('map-reduce reports on every review, in their order', async () => {
  script = ({ prompt }) => (prompt.startsWith('Give') ? prompt.split(': ')[1].toUpperCase() : `On ${prompt.slice(38)}`);
  expect(await run('map-reduce', { reviews: ['slow', 'cheap', 'loud'] })).toBe('On ["SLOW","CHEAP","LOUD"]');
});

test('publish posts the edited text once it is approved, and its undo deletes the post', async () => {
  script = () => 'A draft.';
  service.replies = { 'POST /posts': [{ id: 7 }], 'DELETE /posts/7': [{}] };
  const id = await api.start('publish', { news: 'Exports' });
  expect(await approve(id, { text: 'Edited.' })).toEqual([]);
  expect(await outputOf(id)).toEqual({ id: 7 });

  await api.ask('mutation($id: ID!) { compensateRun(id: $id, reason: "Too early") { id } }', { id });
  await expect.poll(() => service.requests).toEqual(['POST /posts {"text":"Edited."}', 'DELETE /posts/7']);
});

test('payment goes on when its webhook comes, and takes the other branch when its time is up', async () => {
  const id = await api.start('payment', { order: 'A-17' });
  await api.request('/hooks/default/payment', { bearer: HOOK_SECRET, body: { order: 'A-17', cents: 4900 } });
  expect(await outputOf(id)).toBe('Ship A-17, paid with 4900 cents.');
  expect(await run('unpaid', { order: 'A-18' })).toBe('Send a reminder for A-18.');
});

test('poll asks until the job is ready', async () => {
  const states = [{ state: 'queued' }, { state: 'running' }, { state: 'ready', url: '/e1.csv' }];
  service.replies = { 'POST /exports': [{ id: 'e1' }], 'GET /exports/e1': states };
  expect(await run('poll')).toBe('/e1.csv');
});

test('pages follows the cursor, and gives the items of all pages as one list', async () => {
  service.replies = {
    'GET /orders': [{ items: [1, 2], next: 'a&b' }],
    'GET /orders?after=a%26b': [{ items: [], next: 'c' }],
    'GET /orders?after=c': [{ items: [3] }],
  };
  expect(await run('pages')).toEqual([1, 2, 3]);
});

test('nightly sums up the errors before its time, and asks no model if there are none', async () => {
  script = ({ prompt }) => `Grouped ${prompt.split(': ')[1]}`;
  service.replies = { 'GET /errors': [['timeout'], []] };
  const fire = async () => outputOf((await api.ask('mutation { runSchedule(workflow: "nightly") { id } }')).id);
  expect([await fire(), await fire()]).toEqual(['Grouped ["timeout"]', null]);
  expect(service.requests[0]).toMatch(/^GET \/errors\?hours=24&until=\d{4}-\d\d-\d\dT/);
});

test('agent looks an order up by itself, and cancels it only on approval', async () => {
  const tools = ['find_order', 'cancel_order'];
  script = ({ turns, results }) =>
    tools[turns] ? { calls: [{ name: tools[turns], arguments: { order: 'A-1' } }] } : `It is ${results[1]}`;
  service.replies = { 'GET /orders/A-1': [{ shipped: false }], 'POST /orders/A-1/cancel': [{ cancelled: true }] };
  const id = await api.start('agent', { question: 'Please cancel A-1.' });
  expect(await approve(id)).toEqual(['GET /orders/A-1']);
  expect(await outputOf(id)).toBe('It is {"cancelled":true}');
});

test('retrieve shows the model the passages, and asks again when it cites one that it was not given', async () => {
  script = ({ prompt }) => ({
    json: { text: /\[p1\] (.*)/.exec(prompt)[1], sources: [prompt.includes('not ids of passages: p9') ? 'p1' : 'p9'] },
  });
  service.replies = { 'GET /search?limit=5&q=When%3F': [[{ id: 'p1', text: 'At nine.' }]] };
  expect(await run('retrieve', { question: 'When?' })).toEqual({ text: 'At nine.', sources: ['p1'] });
});

test('fallback is answered by the second provider while the first is down', async () => {
  script = ({ provider }) => (provider === 'anthropic' ? { fault: 'overload' } : `Hallo von ${provider}`);
  expect(await run('fallback', { text: 'Hello' })).toBe('Hallo von openai');
});
