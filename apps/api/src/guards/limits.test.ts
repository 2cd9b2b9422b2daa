import { getIntrospectionQuery } from 'graphql';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { codeOf, type Served, serve, served } from '../testing/served.ts';
import { RateLimit } from './rate-limit.ts';

let api: Served;
beforeAll(async () => {
  api = await serve({ config: { limits: { requestBytes: 200_000, valueBytes: 10_000 } } });
});
afterAll(() => api.close());

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join(' ');
const nested = (levels) => JSON.parse('['.repeat(levels) + ']'.repeat(levels));
const START = 'mutation($input: JSON) { startRun(input: { workflow: "simple", input: $input }) { id } }';

const PAST_A_LIMIT = {
  'a deep query': [`{ run(id: "x") { ${'escalations { run { '.repeat(8)} id ${'} } '.repeat(8)} } }`],
  'pages within pages': [
    'query($n: Int = 200) { runs(first: $n) { nodes { events(first: $n) { nodes { seq type at } } } } }',
  ],
  'fragments that double': [
    `{ ...f0 } ${times(60, (i) => `fragment f${i} on Query { ...f${i + 1} ...f${i + 1} }`)} fragment f60 on Query { viewer { name } }`,
  ],
  'many aliases': [`{ ${times(300, (i) => `a${i}: runs { totalCount }`)} }`],
  'many tokens': [`{ diagnose(question: [${'1 '.repeat(11_000)}]) { ladder { level } } }`],
  'a deep literal': [`{ diagnose(question: ${'['.repeat(4000)}${']'.repeat(4000)}) { ladder { level } } }`],
  'a deep variable': [START, { input: nested(500) }],
  'a large input': [START, { input: 'x'.repeat(20_000) }],
  'a large page': ['{ runs(first: 201) { totalCount } }'],
  'a long reason': ['mutation($why: String) { cancelRun(id: "x", reason: $why) { id } }', { why: 'x'.repeat(10_001) }],
  'a long wait': ['mutation { claimTasks(queue: "q", waitMs: 600000) { token } }'],
};

test.each(Object.entries(PAST_A_LIMIT))('%s is refused over HTTP and WebSockets', async (_, [query, variables]) => {
  expect(codeOf(await api.post(query, variables))).toBe('LIMIT_EXCEEDED');
  const heard = await api.subscribe(query, variables);
  await expect.poll(() => heard.errors[0]?.extensions.code).toBe('LIMIT_EXCEEDED');
});

const MALFORMED = {
  'broken JSON': '{"query": ',
  'a batch': [{ query: '{ viewer { name } }' }],
  'no query': {},
  'a syntax error': { query: '{ runs ' },
  'an unknown field': { query: '{ constructor }' },
  'a fragment that spreads itself': { query: '{ ...a } fragment a on Query { ...a }' },
  'a variable of the wrong type': { query: 'query($n: Int) { runs(first: $n) { totalCount } }', variables: { n: 'x' } },
  'a negative page': { query: '{ runs(first: -1) { totalCount } }' },
  'a foreign cursor': { query: '{ runs(after: "12") { totalCount } }' },
  'a time with no zone': { query: '{ runs(filter: { from: "2026-01-01T00:00" }) { totalCount } }' },
  'a day that does not exist': { query: '{ runs(filter: { from: "2026-02-31T00:00Z" }) { totalCount } }' },
  'a NUL': { query: '{ runs(filter: { workflow: "a\\u0000" }) { totalCount } }' },
  'a subscription over HTTP': { query: 'subscription { runChanged { id } }' },
};

test.each(Object.entries(MALFORMED))('%s is bad input', async (_, body) => {
  const reply = await (await api.request('/graphql', { body })).json();
  expect(reply.errors[0].extensions).toEqual({ code: 'BAD_USER_INPUT' });
});

test('a request that is too large is refused, and a stranger is refused first', async () => {
  const body = { query: START, variables: { input: 'x'.repeat(300_000) } };
  const response = await api.request('/graphql', { body });
  expect([response.status, codeOf(await response.json())]).toEqual([413, 'LIMIT_EXCEEDED']);
  expect((await api.request('/graphql', { body, bearer: null })).status).toBe(401);
});

test('introspection and a full page are within the limits', async () => {
  expect((await api.post(getIntrospectionQuery())).errors).toBeUndefined();
  expect(
    (await api.post('{ runs(first: 200) { nodes { id nodes { id attempts { failure { kind } } } } } }')).errors,
  ).toBeUndefined();
});

test('an answer cannot be blown up by asking for one value many times', async () => {
  const id = await api.start('simple', { text: 'x'.repeat(9000) });
  const ask = (count) => api.post(`{ run(id: "${id}") { ${times(count, (i) => `a${i}: input`)} } }`);
  expect([codeOf(await ask(10)), codeOf(await ask(30))]).toEqual([undefined, 'LIMIT_EXCEEDED']);
});

test('a value that no answer can hold is refused with the ways out, and its items can be read', async () => {
  const nodes = { all: { each: '{{ input.items }}', value: '{{ input.text }}' } };
  const small = await served({
    files: { 'workflows/wide.json': { nodes } },
    config: { limits: { valueBytes: 10_000 } },
  });
  const id = await small.start('wide', { items: Array(20).fill(0), text: 'x'.repeat(9000) });
  await expect.poll(async () => (await small.ask(`{ run(id: "${id}") { status } }`)).status).toBe('COMPLETED');
  const read = (nodeId) => small.post(`{ run(id: "${id}") { node(id: "${nodeId}") { output } } }`);
  expect((await read('all')).errors[0].message).toMatch(/raise the setting limits\.valueBytes.*reweave show/);
  expect((await read('all[19]')).data.run.node.output).toHaveLength(9000);
});

test('claimTasks takes no more tasks than its answer can hold', async () => {
  const files = {
    'workflows/many.json': { nodes: { all: { each: '{{ input.items }}', concurrency: 20, worker: 'many' } } },
  };
  const small = await served({ files, config: { limits: { valueBytes: 10_000 } } });
  await small.start('many', { items: Array(20).fill(0), text: 'x'.repeat(9000) });
  await expect.poll(() => small.store.db.task.count()).toBe(20);
  const claim = 'claimTasks(queue: "many", max: 20) { token context }';
  const { data, errors } = await small.post(`mutation { a: ${claim} b: ${claim} c: ${claim} }`);
  expect(errors).toBeUndefined();
  expect([data.b.length, data.c.length]).toEqual([1, 0]);
  expect(await small.ask(`mutation { ${claim} }`)).toHaveLength(19 - data.a.length);
});

test('a client can start only workflows of the project', async () => {
  for (const workflow of [
    '../workflows/simple',
    'workflows/simple.json',
    '{"nodes":{"a":{"run":"id"}}}',
    '__proto__',
  ]) {
    const reply = await api.post('mutation($workflow: String!) { startRun(input: { workflow: $workflow }) { id } }', {
      workflow,
    });
    expect(codeOf(reply)).toBe('NOT_FOUND');
  }
});

test("an internal error's text goes to the log only", async () => {
  vi.spyOn(api.store.database, 'reading').mockRejectedValue(new Error('no such table: Tally'));
  const query = '{ statistics { total { runs } } }';
  const replies = [(await api.post(query)).errors, (await api.subscribe(query)).errors];
  vi.restoreAllMocks();
  for (const [error] of replies) {
    expect(JSON.stringify(error)).not.toContain('Tally');
    expect(error.extensions.code).toBe('INTERNAL_SERVER_ERROR');
    expect(api.logs.find(({ reference }) => reference === error.extensions.reference).err.message).toContain('Tally');
  }
});

test('a token over its rate is told when to come back, and others go on', async () => {
  const limited = await served({ config: { limits: { requestsPerMinute: 1 } } });
  const ask = (bearer) => limited.request('/graphql', { bearer, body: { query: '{ viewer { name } }' } });
  await ask();
  const refused = await ask();
  expect([refused.status, codeOf(await refused.json())]).toEqual([429, 'LIMIT_EXCEEDED']);
  expect(Number(refused.headers.get('retry-after'))).toBeGreaterThan(0);
  expect((await ask(await limited.token('VIEWER'))).status).toBe(200);
});

test('a rate refills evenly, up to one minute of requests', () => {
  const limit = new RateLimit(2);
  const outcomes = [0, 0, 29_000, 30_000, 30_000, 900_000, 900_000, 900_000].map((now) => {
    try {
      return limit.take('a', now) ?? 'ok';
    } catch (error) {
      return error.retryAfterSeconds;
    }
  });
  expect(outcomes).toEqual(['ok', 'ok', expect.any(Number), 'ok', 30, 'ok', 'ok', 30]);
});

test('past the bound on queued runs, startRun refuses', async () => {
  // A run that only waited, as for a worker, would give up its place.
  const files = {
    'workflows/hold.mjs': `import { existsSync } from 'node:fs';
      export const hold = async () => {
        while (!existsSync(new URL('done', import.meta.url))) await new Promise((go) => setTimeout(go, 20));
      };`,
    'workflows/busy.json': { nodes: { hold: { call: './hold.mjs#hold' } } },
  };
  const small = await served({ files, config: { limits: { activeRuns: 1, queuedRuns: 2 } } });
  const codes = [];
  for (let run = 0; run < 5; run += 1)
    codes.push(codeOf(await small.post('mutation { startRun(input: { workflow: "busy" }) { id } }')));
  small.write('workflows/done');
  expect(codes).toEqual([undefined, undefined, undefined, 'LIMIT_EXCEEDED', 'LIMIT_EXCEEDED']);
});
