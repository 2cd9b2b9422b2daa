import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { sign } from '@octokit/webhooks-methods';
import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { type Served, serve } from '../testing/served.ts';

const SECRET = `whsec_${Buffer.from('the secret of these webhooks').toString('base64')}`;
const OTHER = `whsec_${Buffer.from('quite another secret').toString('base64')}`;

/** The example on Slack's page "Verifying requests from Slack". */
const SLACK = {
  secret: '8f742231b10e8888abcd99yyyzzz85a5',
  headers: {
    'content-type': 'application/x-www-form-urlencoded',
    'x-slack-request-timestamp': '1531420618',
    'x-slack-signature': 'v0=a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503',
  },
  body: 'token=xyzz0WbapA4vBCDEFasx0q6G&team_id=T1DC2JH3J&team_domain=testteamnow&channel_id=G8PSS9T3V&channel_name=foobar&user_id=U2CERLKJA&user_name=roadrunner&command=%2Fwebhook-collect&text=&response_url=https%3A%2F%2Fhooks.slack.com%2Fcommands%2FT1DC2JH3J%2F397700885554%2F96rGlfmibIGlgcZRskXaIFfN&trigger_id=398738663015.47445629121.803a0bc887a14d10d2c447fce8b6703c',
};

const SIGNERS = {
  github: async (body, id, secret) => ({ 'x-hub-signature-256': await sign(secret, body), 'x-github-delivery': id }),
  stripe: (payload, _, secret, timestamp) => ({
    'stripe-signature': Stripe.webhooks.generateTestHeaderString({ payload, secret, timestamp }),
  }),
  slack: (body, _, secret, at) => ({
    'x-slack-request-timestamp': String(at),
    'x-slack-signature': `v0=${createHmac('sha256', secret).update(`v0:${at}:${body}`).digest('hex')}`,
  }),
  standard: (body, id, secret, at) => ({
    'webhook-id': id,
    'webhook-timestamp': String(at),
    'webhook-signature': `v1,b2xk ${new Webhook(secret).sign(id, new Date(at * 1000), body)}`,
  }),
  token: (_, id, secret) => ({ authorization: `Bearer ${secret}`, 'idempotency-key': id }),
};

const nodes = { one: { value: 1 } };
const hook = (webhook, more = {}) => ({ webhook, secretEnv: 'HOOK', ...more });
const WORKFLOWS = {
  ...Object.fromEntries(
    Object.keys(SIGNERS).map((scheme) => [
      scheme,
      { triggers: [hook(scheme, { input: { body: '{{ body }}', headers: '{{ headers }}' } })], nodes },
    ]),
  ),
  plain: { triggers: [hook('token')], nodes },
  refused: { triggers: [hook('github'), hook('stripe')], nodes },
  strict: { triggers: [hook('token')], input: { type: 'object', required: ['order'] }, nodes },
  vector: { triggers: [hook('slack', { secretEnv: 'SLACK' })], nodes },
  unset: { triggers: [hook('token', { secretEnv: 'UNSET' })], nodes },
  theirs: { triggers: [hook('token', { tenant: 'acme' })], nodes },
  order: {
    triggers: [
      hook('token', { if: 'body.order.state == "new"', input: { id: '{{ body.order.id }}' } }),
      hook('token', {
        if: 'body.payment != nil and body.payment.ok',
        event: { name: 'paid', key: '{{ body.payment.order }}' },
      }),
    ],
    nodes: { paid: { wait: { event: 'paid', key: '{{ input.id }}' } } },
  },
};

const notices = [];
const receiver = createServer(async (request, response) => response.end(void notices.push(await json(request))));
let api: Served;

beforeAll(async () => {
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  api = await serve({
    files: Object.fromEntries(Object.entries(WORKFLOWS).map(([name, flow]) => [`workflows/${name}.json`, flow])),
    env: { HOOK: SECRET, SLACK: SLACK.secret },
    config: { limits: { requestBytes: '20KB' }, notify: [{ url: `http://127.0.0.1:${receiver.address().port}` }] },
  });
});
afterAll(async () => {
  await api.close();
  receiver.close();
});

async function post(path, body, headers) {
  const all = { 'content-type': 'application/json', ...headers };
  const response = await fetch(`${api.server.url}/hooks/${path}`, { method: 'POST', body, headers: all });
  return { status: response.status, ...(await response.json()) };
}

async function deliver(
  scheme,
  body,
  { id = crypto.randomUUID(), secret = SECRET, age = 0, to = `default/${scheme}`, sent = body, headers = {} } = {},
) {
  const signed = await SIGNERS[scheme](body, id, secret, Math.floor(Date.now() / 1000) - age);
  return post(to, sent, { ...signed, ...headers });
}

const inputOf = ({ runId }) => api.store.ledger.inputOf(runId);
const runsOf = (workflow) => api.store.db.run.count({ where: { workflow } });
const triggersOf = (workflow) =>
  api.ask(
    'query($workflow: String) { triggers(workflow: $workflow) { name problem { count message } firings { outcome count message } webhook { secretProblem } } }',
    { workflow },
  );

describe.each(Object.keys(SIGNERS))('%s', (scheme) => {
  test('refuses what is not signed with its secret, now, and stores none of it', async () => {
    const body = '{"note": "from a stranger"}';
    const replies = [await post(`default/${scheme}`, body, {}), await deliver(scheme, body, { secret: OTHER })];
    if (scheme !== 'token') replies.push(await deliver(scheme, '{}', { sent: body }));
    if (!['token', 'github'].includes(scheme))
      for (const age of [600, -600]) replies.push(await deliver(scheme, body, { age }));
    expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([401]));
    expect(await runsOf(scheme)).toBe(0);
  });

  test('starts one run for a delivery and its repeats, from the bytes as they were signed', async () => {
    const bodyOf = (id) => `{ "id": "${id}",\n "event_id": "${id}", "n": 12345678901234567890, "text": "é {{ x }}" }`;
    const [first, ...again] = await Promise.all(
      [0, 5, 10].map((age) => deliver(scheme, bodyOf('a'), { id: 'a', age })),
    );
    expect([first.status, ...again]).toEqual([202, first, first]);
    expect((await inputOf(first)).body).toMatchObject({ n: 12345678901234567890n, text: 'é {{ x }}' });
    expect(Object.keys((await inputOf(first)).headers).join()).not.toMatch(/signature|authorization/);
    await deliver(scheme, bodyOf('b'), { id: 'b' });
    expect(await runsOf(scheme)).toBe(2);
  });
});

test("Slack's published example is taken, less its token, and its challenge is answered", async () => {
  expect((await post('default/vector', SLACK.body, SLACK.headers)).status).toBe(401);
  const challenge = await deliver('slack', '{"type": "url_verification", "challenge": "c1"}');
  expect(challenge).toEqual({ status: 200, challenge: 'c1' });
  vi.useFakeTimers({ toFake: ['Date'], now: 1531420618_000 });
  onTestFinished(() => vi.useRealTimers());
  const input = await inputOf(await post('default/vector', SLACK.body, SLACK.headers));
  expect([input.command, input.token]).toEqual(['/webhook-collect', undefined]);
});

test('the default input is the body, in any of its forms, and a bad one is refused', async () => {
  const send = (body, headers) => deliver('token', body, { to: 'default/plain', headers });
  const form = { 'content-type': 'application/x-www-form-urlencoded' };
  expect(await inputOf(await send(''))).toEqual({});
  expect(await inputOf(await send('a=1&b=%C3%A9', form))).toEqual({ a: '1', b: 'é' });
  expect(await inputOf(await send('payload=%7B%22a%22%3A1%7D', form))).toEqual({ a: 1 });
  expect(await inputOf(await send('hello', { 'content-type': 'text/plain' }))).toBe('hello');
  expect((await send('{"a":')).status).toBe(400);
  expect((await send('['.repeat(5000) + ']'.repeat(5000))).status).toBe(400);
  expect((await send(JSON.stringify('x'.repeat(30_000)))).status).toBe(413);
  expect((await send(gzipSync('{}'), { 'content-encoding': 'gzip' })).status).toBe(415);
  expect(await runsOf('plain')).toBe(4);
});

test('the first webhook whose condition holds takes a delivery, and one with an event starts nothing', async () => {
  const send = (body, id = undefined) => deliver('token', JSON.stringify(body), { to: 'default/order', id });
  expect(await send({ zen: 'A ping has neither field.' })).toEqual({ status: 200, ignored: true });
  const { runId } = await send({ order: { state: 'new', id: 7 } });
  const payment = { payment: { ok: true, order: 7 } };
  for (const _ of [1, 2]) expect(await send(payment, 'p1')).toEqual({ status: 202, event: 'paid' });
  expect((await api.reach(runId, 'COMPLETED')).output).toEqual({ paid: payment });
  expect([await runsOf('order'), await api.store.db.sentEvent.count()]).toEqual([1, 1]);
});

test("a hook is only its own tenant's", async () => {
  for (const to of ['default/theirs', 'acme/plain', 'ghost/plain', 'default/simple', 'default/none'])
    expect((await deliver('token', '{}', { to })).status).toBe(404);
  const { runId } = await deliver('token', '{}', { to: 'acme/theirs' });
  expect(await (await api.server.runtimeOf('acme')).store.ledger.inputOf(runId)).toEqual({});
  expect(readdirSync(api.settings.dataDirectory)).toEqual(['acme', 'default']);
});

test('with its secret unset it takes nothing, and says so', async () => {
  for (const secret of ['', 'undefined'])
    expect((await deliver('token', '{}', { to: 'default/unset', secret })).status).toBe(401);
  expect((await triggersOf('unset'))[0].webhook.secretProblem).toContain('UNSET is not set');
});

test('refusals in a row, and a run that cannot start, are shown and told once', async () => {
  const told = (workflow) => notices.filter(({ data }) => data.workflow === workflow);
  const refuse = () => deliver('stripe', '{}', { to: 'default/refused', secret: OTHER });
  await refuse();
  expect(await triggersOf('refused')).toMatchObject([{ firings: [] }, { problem: null, firings: [{ count: 1 }] }]);
  await Promise.all([refuse(), refuse(), refuse()]);
  expect((await triggersOf('refused'))[1].problem).toEqual({
    count: 4,
    message: expect.stringContaining('match HOOK'),
  });
  await expect.poll(() => told('refused')).toMatchObject([{ type: 'trigger.failing', data: { trigger: 'stripe' } }]);
  await refuse();
  await triggersOf('refused');

  expect((await deliver('token', '{}', { to: 'default/strict' })).status).toBe(400);
  await expect.poll(() => told('strict')).toMatchObject([{ data: { summary: expect.stringContaining('order') } }]);
  await deliver('stripe', '{}', { to: 'default/refused' });
  expect([(await triggersOf('refused'))[1].problem, told('refused').length]).toEqual([null, 1]);
});

test('no secret, signature or refused body reaches the store or the log', async () => {
  const body = JSON.stringify({ echo: SECRET });
  await api.reach((await deliver('github', body)).runId, 'COMPLETED');
  await triggersOf(null);
  const folder = join(api.settings.dataDirectory, 'default');
  const files = readdirSync(folder).filter((name) => name.startsWith('reweave.db'));
  const kept = files.map((name) => readFileSync(join(folder, name), 'latin1')).join() + JSON.stringify(api.logs);
  const texts = ['"echo"', SECRET, OTHER, (await sign(SECRET, body)).slice(7), 'from a stranger'];
  expect(texts.filter((text) => kept.includes(text))).toEqual(['"echo"']);
});
