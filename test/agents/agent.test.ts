import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { startSimulator } from '@reweave/simulator';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { codeOf, type Served, serve } from '../../apps/api/src/testing/served.ts';
import { referenceTo } from '../../packages/runtime/src/values/references.ts';
import { formsOf } from '../../packages/runtime/src/values/secret-forms.ts';

const KEY = 'key-of-the-shop-0123456789';
const UNREAD = 'a value that no workflow reads';
const STEPS = `
import { appendFileSync, existsSync } from 'node:fs';
const log = ({ runId }, line) => appendFileSync(new URL(runId + '.log', import.meta.url), line + '\\n');
export const note = (context) => (log(context, JSON.stringify(context.with)), context.with);
export const undo = (context) => log(context, 'undo ' + context.output.order);
export const broken = (context) => { log(context, 'broken'); throw new Error('The ledger is locked.'); };
export const big = ({ with: { order } }) => order.repeat(4000);
export const leak = ({ with: { key } }) => 'The key is ' + key;
export const refuse = ({ with: { order } }) => { throw new Error('There is no order ' + order); };
export const lack = ({ needs }) => { if (!needs.unlisted) throw Object.assign(new Error('It lacks a note.'), { blockedOn: 'unlisted' }); return 'noted'; };
export const picky = ({ needs }) => { if (needs.agent.total < 0) throw Object.assign(new Error('total must be positive'), { kind: 'INVALID_REQUEST' }); return 'filed'; };
export const polite = ({ output }) => ({ pass: output.includes('please'), message: 'Say please.' });
export async function meet(context) {
  log(context, 'met');
  const { writeFileSync } = await import('node:fs');
  writeFileSync(new URL(context.runId + context.with.order, import.meta.url), '');
  while (!['a', 'b'].every((name) => existsSync(new URL(context.runId + name, import.meta.url))))
    await new Promise((resolve) => setTimeout(resolve, 5));
  return context.with.order;
}`;

const input = {
  type: 'object',
  required: ['order'],
  properties: { order: { type: 'string' }, amount: { type: 'number' } },
};
const call = (name) => `./agent.mjs#${name}`;
const undo = { call: call('undo') };
const SKILLS = {
  lookup: { description: 'Finds an order.', input, call: call('note'), idempotent: true },
  scoped: { input, call: call('note'), with: { order: 'mine' } },
  book: { input, call: call('note'), undo },
  refund: { input, call: call('note'), undo, approve: { if: 'with.amount > 100', edit: ['amount'] } },
  broken: { input, call: call('broken') },
  flaky: { input, call: call('broken'), idempotent: true },
  big: { input, call: call('big'), idempotent: true },
  meet: { input, call: call('meet') },
  leak: { call: call('leak'), idempotent: true, with: { key: '{{ secrets.SHOP_KEY }}' } },
  clerk: { input, llm: { prompt: 'Clerk: {{ with.order }}', tools: ['lookup', 'scoped'], models: ['north/m'] } },
  refuse: { input, call: call('refuse'), idempotent: true },
  lack: { input, call: call('lack'), idempotent: true },
  read: { input, file: '{{ with.order }}' },
  print: { input, run: ['printf', '%s', '{{ with.order }}'], idempotent: true },
  copy: { run: ['cat', '{{ with.file | path }}'], idempotent: true },
  fetch: { input, http: { url: '{{ input.shop }}/orders/{{ with.order }}' } },
  post: { http: { url: '{{ input.shop }}/orders', body: '{{ with }}' } },
  unlisted: { call: call('note'), idempotent: true },
};
const tools = Object.keys(SKILLS).filter((name) => name !== 'unlisted');
const agent = (llm = {}, node = {}, head = {}) => ({
  skills: SKILLS,
  nodes: { agent: { llm: { prompt: '{{ input.id }}', models: ['north/m'], tools, ...llm }, ...node } },
  ...head,
});
const WORKFLOWS = {
  plain: agent(),
  brief: agent({ maxTurns: 2 }),
  checked: agent({}, { check: { call: call('polite') } }),
  typed: agent({}, { schema: { type: 'object', required: ['total'] } }),
  chain: agent({ models: ['north/m', 'south/m'] }),
  capped: agent({}, {}, { budget: { tokens: 2500 } }),
  spare: agent({ maxTurns: 1 }, { alternatives: ['lookup'], with: { order: 'spare' } }),
  served: agent({ tools: ['shop/*'] }),
  filed: {
    skills: SKILLS,
    nodes: {
      ...agent({}, { schema: { type: 'object', required: ['total'] } }).nodes,
      file: { needs: 'agent', call: call('picky'), with: { total: '{{ needs.agent.total }}' }, idempotent: true },
    },
  },
  batch: agent({ prompt: '{{ input.id }} {{ item }}' }, { each: ['x', 'y'] }),
};

const ask = (name, order = 'A1', more = {}) => ({ name, arguments: { order, ...more } });
const scripts = new Map();
let simulator: Awaited<ReturnType<typeof startSimulator>>;
let api: Served;

const requests = [];
const shop = createServer(async (request, response) => {
  const body = await text(request);
  requests.push(`${request.url} ${body}`.trim());
  response.writeHead(body.includes('unfit') ? 422 : 200).end(body.includes('unfit') ? 'order is unknown' : 'ok');
});

beforeAll(async () => {
  await once(shop.listen(0, '127.0.0.1'), 'listening');
  simulator = await startSimulator({
    script(call) {
      if (!call.prompt.startsWith('Clerk')) return scripts.get(call.prompt.match(/^\S+/)[0])(call);
      if (call.prompt.endsWith('forbidden'))
        return call.turns === 0 ? { calls: [ask('scoped')] } : { fault: 'refusal' };
      return call.turns === 0 ? { calls: [ask('lookup', 'inner')] } : `${call.prompt} is in stock`;
    },
  });
  const provider = (type, name) => ({ type, baseUrl: simulator.baseUrl(name), apiKeyEnv: 'MODEL_KEY' });
  const price = { usdPerMillion: { input: 1, output: 1 } };
  api = await serve({
    files: {
      ...Object.fromEntries(Object.entries(WORKFLOWS).map(([name, file]) => [`workflows/${name}.json`, file])),
      'workflows/agent.mjs': STEPS,
    },
    config: {
      providers: { north: provider('openai-compatible', 'north'), south: provider('anthropic', 'south') },
      mcp: { shop: { run: [process.execPath, `${import.meta.dirname}/mcp-server.mjs`] } },
      models: { 'north/m': price, 'south/m': price },
    },
    env: { SHOP_KEY: KEY, UNREAD, PATH: process.env.PATH, MODEL_KEY: 'key-of-the-models-0123456789' },
  });
});
afterAll(() => Promise.all([api.close(), simulator.close(), shop.close().closeAllConnections()]));

const FIELDS = `tokens mutations { strategy nodeId } nodes { id status origin skipReason reused }
  escalations { nodeId kind status summary actions }`;

/** Starts a run whose model makes these moves, one a turn, and then says its last result. A function is the whole script. */
async function converse(workflow, ...moves) {
  const key = `talk-${scripts.size}`;
  const [script] = moves;
  scripts.set(key, (call) => {
    if (typeof script === 'function') return script(call);
    return call.turns < moves.length ? { calls: [moves[call.turns]].flat() } : `Done: ${call.results.at(-1)}`;
  });
  const id = await api.start(workflow, { id: key, shop: `http://127.0.0.1:${shop.address().port}` });
  const reach = (status, fields = '') => api.reach(id, status, `${FIELDS} ${fields}`);
  const pending = async () => (await reach('PAUSED')).escalations.find(({ status }) => status === 'OPEN');
  return {
    id,
    reach,
    pending,
    decide: async (action, more = {}) => api.resolve({ id: (await pending()).id, action, ...more }),
    calls: () => simulator.calls.filter(({ prompt }) => prompt.match(/^\S+/)[0] === key),
    log: (runId = id) =>
      readFileSync(`${api.directory}/workflows/${runId}.log`, { encoding: 'utf8', flag: 'a+' })
        .split('\n')
        .slice(0, -1),
  };
}

test('calls that are asked for together run side by side, and the API gives the conversation', async () => {
  const talk = await converse('plain', [ask('meet', 'a'), ask('meet', 'b'), ask('shell')]);
  const { output, nodes, node, tokens } = await talk.reach(
    'COMPLETED',
    `node(id: "agent") { conversation { prompt tokens turns { totalCount nodes { number model text tokens
      calls { name tool arguments result error node { id } } } } } }`,
  );
  expect(output.agent).toMatch(/^Done: .*no tool "shell"/);
  expect(nodes.map(({ id, origin }) => `${id} ${origin}`)).toEqual([
    'agent AUTHORED',
    'agent[1] TURN',
    'agent[1]/meet TOOL_CALL',
    'agent[1]/meet~2 TOOL_CALL',
    'agent[2] TURN',
  ]);
  expect(talk.calls()[0].tools[0]).toMatchObject({ name: 'lookup', description: 'Finds an order.', input });
  expect(node.conversation).toMatchObject({ prompt: talk.calls()[0].prompt, tokens, turns: { totalCount: 2 } });
  expect(node.conversation.turns.nodes).toMatchObject([
    {
      number: 1,
      model: 'north/m',
      calls: [
        { tool: 'meet', arguments: { order: 'a' }, result: 'a', node: { id: 'agent[1]/meet' } },
        { result: 'b', error: null },
        { name: 'shell', tool: null, node: null, error: expect.stringContaining('no tool') },
      ],
    },
    { number: 2, text: output.agent, calls: [] },
  ]);
});

test("arguments are values that reach no secret and no unlisted skill, and the skill's own win", async () => {
  const template = '{{ secrets.SHOP_KEY }}';
  const moves = [ask('unlisted'), ask('lookup', 4), ask('lookup', template), ask('scoped', 'theirs'), ask('leak')];
  const talk = await converse('plain', ...moves);
  await talk.reach('COMPLETED');
  expect(talk.log()).toEqual([JSON.stringify({ order: template }), '{"order":"mine"}']);
  const { results } = talk.calls().at(-1);
  expect(results[1]).toMatch(/do not fit.*order/);
  expect(results[4]).toBe('The key is [redacted]');
});

test('arguments stay values in a path, a command, a URL and a body, and each refusal goes to the model', async () => {
  const stranger = { $file: 'a'.repeat(64), type: 'image/png', bytes: 1 };
  const inherited = '{"__proto__":{"admin":true},"order":"{{ secrets.SHOP_KEY }}"}';
  const moves = [
    [ask('read', '../.env'), /no such file|\.env file/],
    [ask('read', '../../outside'), /outside the project/],
    [ask('print', '$(id); {{ secrets.SHOP_KEY }}'), /^\$\(id\); \{\{ secrets/],
    [ask('print', 'a\0b'), /NUL/],
    [{ name: 'copy', arguments: { file: stranger } }, /does not hold/],
    [{ name: 'post', arguments: stranger }, /does not hold/],
    [ask('fetch', '..'), /segment of its path/],
    [ask('fetch', 'a/b?c#d'), /^ok$/],
    [{ name: 'post', arguments: JSON.parse(inherited) }, /^ok$/],
    [ask('post', 'unfit'), /422.*order is unknown$/],
  ];
  const talk = await converse(
    'plain',
    moves.map(([move]) => move),
  );
  await talk.reach('COMPLETED');
  expect(talk.calls()[1].results).toEqual(moves.map(([, told]) => expect.stringMatching(told)));
  expect(requests.toSorted()).toEqual([`/orders ${inherited}`, '/orders {"order":"unfit"}', '/orders/a%2Fb%3Fc%23d']);
});

test('an error that quotes the arguments looks up no variable, and a helper is not given them', async () => {
  const forged = referenceTo('UNREAD', UNREAD, new Map(formsOf(UNREAD, 8)).get(UNREAD));
  const talk = await converse('plain', [ask('refuse', forged), ask('lack')]);
  await talk.reach('COMPLETED');
  expect(talk.calls()[1].results).toEqual([expect.stringMatching(/no order \[redacted\]$/), 'noted']);
  expect(talk.log()).toEqual(['{}']);
});

test('an answer that a later step refuses is put right with no call repeated or undone', async () => {
  const talk = await converse('filed', ({ turns, prompt }) =>
    turns === 0 ? { calls: [ask('book')] } : `{"total": ${/positive/.test(prompt) ? 4 : -4}}`,
  );
  await talk.reach('COMPLETED');
  expect([talk.calls().length, talk.log()]).toEqual([3, ['{"order":"A1"}']]);
});

test("an approver's edits must fit the input, and a rejection goes back to the model", async () => {
  const amounts = [5, 500, 900].map((amount) => ask('refund', 'A1', { amount }));
  const talk = await converse('plain', ...amounts);
  expect(await talk.pending()).toMatchObject({ nodeId: 'agent[2]/refund', kind: 'APPROVAL' });
  expect(codeOf(await talk.decide('APPROVE', { with: { amount: 'all' } }))).toBe('BAD_USER_INPUT');
  await talk.decide('APPROVE', { with: { amount: 49 } });
  await expect.poll(talk.pending, { timeout: 30_000 }).toMatchObject({ nodeId: 'agent[3]/refund' });
  await talk.decide('REJECT', { note: 'Once is enough.' });
  expect((await talk.reach('COMPLETED')).output.agent).toMatch(/rejected.*Once is enough/);
  expect(talk.log().map((line) => JSON.parse(line).amount)).toEqual([5, 49]);
  expect(talk.calls().at(-1).results[1]).toMatch(/A person changed.*49/);
});

test('a failure goes back to the model after its retries, and an unsafe one is repeated only on approval', async () => {
  const talk = await converse('plain', ask('flaky'), ask('broken'), ask('broken'));
  expect((await talk.pending()).summary).toMatch(/`agent\[2\]\/broken` failed and may have taken effect/);
  expect(talk.log()).toHaveLength(4);
  expect(talk.calls()[1].results).toEqual([expect.stringContaining('The ledger is locked.')]);
  await talk.decide('REJECT');
  const { nodes } = await talk.reach('COMPLETED');
  expect(nodes.flatMap(({ skipReason }) => skipReason ?? [])).toEqual(['FAILED', 'FAILED', 'REJECTED']);
});

test.each([
  ['checked', 'No.', 'Yes, please.', /Say please/, 'Yes, please.'],
  ['typed', 'About four.', '{"total": 4}', /rejected/, { total: 4 }],
])('%s: a rejected answer is put right with no call repeated', async (workflow, first, second, told, answer) => {
  const talk = await converse(workflow, ({ turns, prompt }) =>
    turns === 0 ? { calls: [ask('book')] } : told.test(prompt) ? second : first,
  );
  expect((await talk.reach('COMPLETED')).output.agent).toEqual(answer);
  expect([talk.calls().length, talk.log().length]).toEqual([3, 1]);
});

test('another provider takes the conversation over where the first left it', async () => {
  const talk = await converse('chain', ({ provider, turns, results }) => {
    if (turns === 0) return { calls: [ask('book')], reasoning: 'I will book it.' };
    return provider === 'north' ? { fault: 'empty' } : `South saw ${results[0]}`;
  });
  expect((await talk.reach('COMPLETED')).output.agent).toMatch(/^South saw .*A1/);
  expect(talk.log()).toHaveLength(1);
});

test('a transcript that outgrows the context is condensed, as a logged repair', async () => {
  const talk = await converse('plain', ({ turns }) => ({
    ...(turns < 4 ? { calls: [ask('big', `${turns}`)] } : { text: 'Read.' }),
    fault: 'overflow',
    aboveLength: 10_000,
  }));
  const { mutations, node } = await talk.reach(
    'COMPLETED',
    'node(id: "agent") { conversation { turns { nodes { calls { condensedTo } } } } }',
  );
  expect(new Set(mutations.map(({ strategy }) => strategy))).toEqual(new Set(['CONDENSE']));
  const { results } = talk.calls().at(-1);
  expect([results[0], results[3]]).toEqual([expect.stringMatching(/^0{300}\[… cut/), '3'.repeat(4000)]);
  expect(node.conversation.turns.nodes[0].calls).toEqual([{ condensedTo: 300 }]);
});

test('an agent that goes in circles or has had its turns is stopped, and a person can let it go on', async () => {
  const circling = await converse('plain', ({ prompt }) =>
    /something else/.test(prompt) ? 'Stuck.' : { calls: [ask('lookup')] },
  );
  const brief = await converse('brief', ask('book', '1'), ask('book', '2'));
  for (const [talk, why, turns] of [
    [circling, /the same way 3 times/, 3],
    [brief, /maxTurns/, 2],
  ] as const) {
    expect(await talk.pending()).toMatchObject({ nodeId: 'agent', summary: expect.stringMatching(why) });
    await talk.decide('RETRY');
    await talk.reach('COMPLETED');
    expect([talk.calls().length, talk.log().length]).toEqual([turns + 1, turns]);
  }
});

test('an alternative takes the place of an agent once its calls are undone', async () => {
  const talk = await converse('spare', ask('book'));
  expect((await talk.reach('COMPLETED')).output.agent).toEqual({ order: 'spare' });
  expect(talk.log()).toEqual(['{"order":"A1"}', 'undo A1', '{"order":"spare"}']);
});

test("each turn counts against the run's budget", async () => {
  const usage = { input: 1000, output: 300 };
  const talk = await converse('capped', ({ turns }) => ({
    usage,
    ...(turns < 2 ? { calls: [ask('book', `${turns}`)] } : {}),
  }));
  expect(await talk.pending()).toMatchObject({ kind: 'BUDGET', nodeId: 'agent[2]' });
  await talk.decide('RAISE_BUDGET', { budget: { tokens: 100_000 } });
  expect((await talk.reach('COMPLETED')).tokens).toBe(3900);
});

test('an agent can be the tool of another, and the body of an each', async () => {
  const talk = await converse('batch', ({ turns, prompt, results }) =>
    turns === 0 ? { calls: [ask('clerk', prompt.at(-1))] } : results[0],
  );
  const { output, nodes } = await talk.reach('COMPLETED');
  expect(output.agent).toEqual(['Clerk: x is in stock', 'Clerk: y is in stock']);
  expect(nodes.map(({ id }) => id)).toContain('agent[1][1]/clerk[1]/lookup');
});

test('an agent that fails as a tool tells its caller, who may not repeat what it left standing unasked', async () => {
  const talk = await converse('plain', ask('clerk', 'forbidden'), ask('clerk', 'forbidden'));
  expect(await talk.pending()).toMatchObject({ nodeId: 'agent[2]/clerk', kind: 'APPROVAL' });
  expect(talk.calls()[1].results[0]).toMatch(/may have done some of its work/);
  expect(talk.log()).toHaveLength(1);
});

test("an MCP server's tools are offered with their schemas, and their errors go straight to the model", async () => {
  const talk = await converse('served', [
    { name: 'count', arguments: {} },
    { name: 'refuse', arguments: {} },
    ask('picky'),
  ]);
  expect((await talk.reach('COMPLETED')).mutations).toEqual([]);
  expect(talk.calls()[1].results).toEqual([
    '{"found":3}',
    expect.stringContaining('No such order.'),
    expect.stringMatching(/do not fit.*code/),
  ]);
});

test('a replay repeats no turn, no call that stands and no rejected approval', async () => {
  let isMended = false;
  const talk = await converse('plain', ({ turns }) => {
    if (turns === 0) return { calls: [ask('scoped'), ask('refund', 'A1', { amount: 500 })] };
    return isMended ? 'Done.' : { fault: 'refusal' };
  });
  await talk.decide('REJECT');
  await expect.poll(talk.pending, { timeout: 30_000 }).toMatchObject({ nodeId: 'agent[2]' });
  await talk.decide('ABORT');
  await talk.reach('FAILED');
  const deadLetters = (await api.ask('{ deadLetters { nodes { id } } }')).nodes;
  isMended = true;
  await api.ask('mutation($ids: [ID!]) { replayDeadLetters(input: { ids: $ids }) { id } }', {
    ids: [deadLetters[0].id],
  });
  const replayed = async () => (await api.ask('{ runs(first: 1) { nodes { id replayOf } } }')).nodes[0];
  await expect.poll(replayed, { timeout: 30_000 }).toMatchObject({ replayOf: talk.id });
  const { id } = await replayed();
  expect((await api.reach(id, 'COMPLETED')).output.agent).toBe('Done.');
  expect([talk.calls().length, talk.log(id)]).toEqual([3, []]);
});

test("reruns of an item's last turn repeat no earlier one, and its model is still told of an approver's edits", async () => {
  const talk = await converse('batch', ({ turns, prompt, results }) => {
    if (turns === 0) return { calls: [ask('refund', 'A1', { amount: prompt.endsWith('x') ? 500 : 5 })] };
    return turns === 1 ? { calls: [ask('read', 'agent.mjs')] } : results[0];
  });
  await talk.decide('APPROVE', { with: { amount: 49 } });
  const { output } = await talk.reach('COMPLETED');
  let { id } = talk;
  for (const calls of [7, 8]) {
    ({ id } = await api.ask('mutation($id: ID!) { rerun(runId: $id, from: "agent[0][3]") { id } }', { id }));
    expect((await api.reach(id, 'COMPLETED')).output).toEqual(output);
    expect([talk.calls().length, talk.log(id)]).toEqual([calls, []]);
  }
  expect(output.agent[0]).toMatch(/A person changed.*49/);
});

test('a flagged result is redone with the turns after it, whose calls are undone', async () => {
  const talk = await converse('plain', ask('lookup'), ask('book', 'B2'));
  await talk.reach('COMPLETED');
  const flag = (nodeId) =>
    api.post(
      'mutation($runId: ID!, $nodeId: String!) { flagOutput(runId: $runId, nodeId: $nodeId, reason: "It is stale.") { id } }',
      {
        runId: talk.id,
        nodeId,
      },
    );
  expect(codeOf(await flag('agent[1]'))).toBe('BAD_USER_INPUT');
  await flag('agent[1]/lookup');
  const { escalations } = await talk.reach('COMPLETED');
  expect(await api.resolve({ id: escalations[0].id, action: 'RETRY' })).not.toHaveProperty('errors');
  await talk.reach('COMPLETED');
  expect(talk.log().slice(2)).toEqual(['undo B2', '{"order":"A1"}', '{"order":"B2"}']);
  expect(talk.calls()).toHaveLength(5);
});
