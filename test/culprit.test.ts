// Blame that is inferred from real templates and real HTTP refusals. Models are simulated.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { startSimulator } from '@reweave/simulator';
import { expect, onTestFinished, test } from 'vitest';
import { createRuntime } from '../dist/library.js';
import { scratchProject } from './support/index.ts';

const STEPS = `
export const copy = ({ input, needs }) => ({ mine: input.country, theirs: needs.ask.country });
export const verdict = ({ output }) => ({ pass: output.pass });
export const lower = ({ needs }) => needs.ask.country.replace('Sweden', 'Sweden?');
`;
const OTHER = { nodes: { save: { http: { url: '{{ input.url }}', body: { country: '{{ input.land }}' } } } } };
const SHOP = { run: [process.execPath, `${import.meta.dirname}/agents/mcp-server.mjs`] };
const COMPLAINT = { error: 'country must be an ISO code' };
const ask = (prompt = 'Where?', rest = {}) => ({ llm: { prompt }, schema: { type: 'object' }, ...rest });
const listening = ({ prompt }) => {
  const country = prompt.includes('ISO code') ? 'SE' : 'Sweden';
  return { country, places: [{ country: 'NO' }, { country }] };
};

/** `refuse` gives the body of a 422, or nothing for a request that is fine. */
async function stage({ answer = listening, refuse = (request) => request.includes('Sweden') && COMPLAINT } = {}) {
  const simulator = await startSimulator({ script: (call) => ({ json: answer(call) }) });
  const seen = [];
  const server = createServer(async (request, response) => {
    const whole = `${request.method} ${request.url} ${request.headers['x-country'] ?? ''}${await text(request)}`.trim();
    const complaint = request.method !== 'DELETE' && refuse(whole);
    seen.push(whole);
    response.writeHead(complaint ? 422 : 200, { 'content-type': 'application/json' });
    response.end(JSON.stringify(complaint || { id: 7 }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const project = scratchProject({ 'steps.mjs': STEPS, 'workflows/other.yaml': JSON.stringify(OTHER) });
  const providers = { main: { baseUrl: simulator.baseUrl('main'), simulated: true } };
  const runtime = await createRuntime({
    directory: project.directory,
    config: { providers, fallback: ['main/m'], mcp: { shop: SHOP } },
  });
  onTestFinished(async () => {
    await runtime.close();
    server.close().closeAllConnections();
    await simulator.close();
  });
  const run = async (nodes, rest) => {
    const workflow = { name: 'flow', vars: { url }, nodes, ...rest };
    return runtime.runs.wait(await runtime.runs.start(workflow, { input: { country: 'Sweden' } }));
  };
  const prompts = (start = '') => simulator.calls.map(({ prompt }) => prompt).filter((one) => one.startsWith(start));
  return { run, runtime, seen, prompts };
}

const post = (body, rest = {}) => ({ needs: ['ask'], http: { url: '{{ vars.url }}', body }, ...rest });
const SAVE = post({ country: '{{ needs.ask.country }}' });
const warningsOf = (run) => run.warnings.map(({ kind }) => kind);

test.each(
  Object.entries({
    'a whole output as the body': { save: post('{{ needs.ask }}') },
    'a URL': { save: { needs: ['ask'], http: { url: '{{ vars.url }}/find?country={{ needs.ask.country }}' } } },
    'a header': {
      save: { needs: ['ask'], http: { url: '{{ vars.url }}', headers: { 'x-country': '{{ needs.ask.country }}' } } },
    },
    with: {
      save: post('{{ with }}', { with: { country: '{{ needs.ask.country }}', note: '{{ input.country | size }}' } }),
    },
    'a value': {
      v: { needs: ['ask'], value: { a: ['{{ needs.ask.country }}'] } },
      save: post({ country: '{{ needs.v.a[0] }}' }, { needs: ['v'] }),
    },
    'a function that copies': {
      f: { needs: ['ask'], call: './steps.mjs#copy', idempotent: true },
      save: post({ country: '{{ needs.f.theirs }}' }, { needs: ['f'] }),
    },
    'a function that computes': {
      f: { needs: ['ask'], call: './steps.mjs#lower', idempotent: true },
      save: post({ country: '{{ needs.f }}' }, { needs: ['f'] }),
    },
    'an item': { save: post({ country: '{{ item.country }}' }, { each: '{{ needs.ask.places }}', idempotent: true }) },
    'a group': { g: { needs: ['ask'], nodes: { save: post({ country: '{{ needs.ask.country }}' }, { needs: [] }) } } },
    'a round': {
      r: {
        needs: ['ask'],
        repeat: { until: 'round == 2', max: 2 },
        value: '{{ previous | default: needs.ask.country }}',
      },
      save: post({ country: '{{ needs.r }}' }, { needs: ['r'] }),
    },
    'another file': {
      w: { needs: ['ask'], workflow: 'other', with: { url: '{{ vars.url }}', land: '{{ needs.ask.country }}' } },
    },
  }),
)('a refused value is traced to its model through %s', async (_, nodes) => {
  const { run, seen, prompts } = await stage();
  const ended = await run({ ask: ask(), ...nodes });
  expect([ended.status, warningsOf(ended), prompts().length]).toEqual(['COMPLETED', [], 2]);
  expect(seen.filter((request) => request.includes('SE'))).toHaveLength(1);
  expect(prompts()[1]).toMatch(/<rejected>\n.*Sweden[\s\S]*country must be an ISO code/);
  expect(ended.mutations).toMatchObject([{ nodeId: 'ask', level: 1, strategy: 'FEEDBACK', helped: true }]);
  expect(ended.mutations[0].diagnosis.evidence.at(-1)).toMatch(
    /^The complaint names .*country.* the output of `ask`\.$/,
  );
});

test.each([
  ['names its field', { errors: { ship_to: ['is not an ISO code'] } }],
  ['quotes its value', { message: 'Sweden is not an ISO code' }],
  ['echoes the request', { error: 'ship to is not an ISO code', got: { shipTo: 'Sweden', message: 'Hello there' } }],
  ['gives a location', { detail: [{ loc: ['body', 'shipTo'], msg: 'Should be an ISO code', type: 'pattern' }] }],
])('of two models, the one is asked again where the complaint %s', async (_, complaint) => {
  const { run, prompts } = await stage({
    answer: (call) => (call.prompt.startsWith('Greet') ? { text: 'Hello there' } : listening(call)),
    refuse: (request) => request.includes('Sweden') && complaint,
  });
  const body = { message: '{{ needs.greet.text }}', shipTo: '{{ needs.ask.country }}' };
  const ended = await run({ greet: ask('Greet'), ask: ask(), save: post(body, { needs: ['greet', 'ask'] }) });
  expect([ended.status, prompts('Greet').length, prompts('Where').length]).toEqual(['COMPLETED', 1, 2]);
});

test('with a complaint that points to neither, models take turns, and the one that was right is cleared', async () => {
  const { run } = await stage({
    answer: (call) => (call.prompt.startsWith('Greet') ? { text: 'Hello' } : listening(call)),
    refuse: (request) => request.includes('Sweden') && { error: 'Use an ISO code.' },
  });
  const body = { a: '{{ needs.greet.text }}', b: '{{ needs.ask.country }}' };
  const ended = await run({ greet: ask('Greet'), ask: ask(), save: post(body, { needs: ['greet', 'ask'] }) });
  expect(ended.mutations.map(({ nodeId, helped }) => `${nodeId} ${helped}`)).toEqual(['greet false', 'ask true']);
  expect(ended.warnings).toMatchObject([{ kind: 'FALSE_POSITIVE', nodeId: 'greet' }]);
});

test.each([
  ['the input', '{{ input.country }}', 'the refused `body.country` came from `input.country` of the run.'],
  ['the file', 'Sweden', 'the refused `body.country` came from the workflow file.'],
])('a value from %s blames no model, and the escalation names it', async (_, country, ending) => {
  const { run, seen, prompts } = await stage({ answer: () => ({ note: 'Hello' }) });
  const ended = await run({ ask: ask(), save: post({ country, note: '{{ needs.ask.note }}' }) });
  expect([seen.length, prompts().length, ended.escalations[0].nodeId]).toEqual([1, 1, 'save']);
  expect(ended.escalations[0].summary).toContain(`no repair is left: ${ending}`);
});

test('a tool that refuses every answer clears the model, and then takes its own repairs', async () => {
  const { run, prompts } = await stage({ refuse: () => ({ error: 'Nope.' }) });
  const ended = await run({ ask: ask(), save: { ...SAVE, optional: true } });
  expect([ended.status, prompts().length, warningsOf(ended)]).toEqual(['COMPLETED', 3, ['FALSE_POSITIVE', 'DEGRADED']]);
});

test('a tool that reports one fault at a time has all its complaints passed on', async () => {
  const { run } = await stage({
    answer: (call) => ({ country: listening(call).country, day: call.prompt.includes('a number') ? 1 : 'first' }),
    refuse: (request) =>
      request.includes('Sweden') ? COMPLAINT : request.includes('first') && { error: 'day must be a number' },
  });
  const { status, mutations } = await run({ ask: ask(), save: post('{{ needs.ask }}') });
  expect([status, ...mutations.map(({ helped }) => helped)]).toEqual(['COMPLETED', true, true]);
});

test('arguments that an MCP tool refuses go back to their model', async () => {
  const { run } = await stage({ answer: ({ prompt }) => ({ country: prompt.includes('Sweden') ? 'SE' : 'Sweden' }) });
  const ended = await run({
    ask: ask(),
    save: { needs: ['ask'], mcp: 'shop/picky', with: { code: '{{ needs.ask.country }}' } },
  });
  expect(ended.output).toEqual({ save: 'ok' });
  expect(ended.mutations.map(({ summary }) => summary)).toEqual([
    'Asked `ask` again, as `save` refused a request built from its answer. The complaint names `with.code`, which came from `country` in the output of `ask`.',
  ]);
});

test("arguments that do not fit a skill's input go back to their model, which may be an agent", async () => {
  const { run, seen } = await stage({
    answer: ({ prompt }) => ({ country: prompt.includes('pattern') ? 'SE' : 'Sweden' }),
  });
  const input = { type: 'object', properties: { country: { pattern: '^[A-Z]{2}$' } } };
  const skills = {
    save: { input, http: post('{{ with }}').http },
    look: { description: 'Looks.', run: ['echo'], idempotent: true },
  };
  const save = { needs: ['ask'], skill: 'save', with: { country: '{{ needs.ask.country }}' } };
  for (const author of [ask(), { llm: { prompt: 'Where?', tools: ['look'] }, schema: { type: 'object' } }])
    expect((await run({ ask: author, save }, { skills })).status).toBe('COMPLETED');
  expect(seen).toEqual(Array(2).fill('POST / {"country":"SE"}'));
});

test.each([
  ['names its place', 'places[1].country must be an ISO code', '`places[1].country`'],
  ['only holds a number', 'country must be an ISO code of 1 word', '`places[0].country` and `places[1].country`'],
])('of a list, a model is told which element is meant where the complaint %s', async (_, error, told) => {
  const { run, prompts } = await stage({ refuse: (request) => request.includes('Sweden') && { error } });
  await run({ ask: ask(), save: post({ places: '{{ needs.ask.places }}' }) });
  expect(prompts()[1]).toContain(`built from ${told} in this answer`);
});

test('a model is not doubted for the record of the one that it has replaced', async () => {
  const { run } = await stage({ answer: ({ model }) => ({ pass: model === 'right', confidence: 0.95 }) });
  const check = { call: './steps.mjs#verdict' };
  const asking = (...models) => run({ ask: { ...ask(), llm: { prompt: 'Where?', models }, check } });
  for (let count = 0; count < 3; count += 1) await asking('main/wrong');
  const { status, nodes } = await asking('main/right', 'main/wrong');
  expect([status, nodes[0].attempts.length]).toEqual(['COMPLETED', 1]);
});

const undo = (path) => ({ undo: { http: { method: 'DELETE', url: `{{ vars.url }}/${path}` } } });

test.each([
  ['with an undo is undone first', undo('all'), 'COMPLETED', ['POST', 'DELETE', 'POST']],
  [
    'whose undo can do without the output is undone first',
    undo('{{ output.id | default: "all" }}'),
    'COMPLETED',
    ['POST', 'DELETE', 'POST'],
  ],
  [
    'whose undo asks whether there is an output is undone first',
    undo('{% if output %}{{ output.id }}{% else %}all{% endif %}'),
    'COMPLETED',
    ['POST', 'DELETE', 'POST'],
  ],
  ['whose undo needs the output has nothing to undo', undo('{{ output.id }}'), 'COMPLETED', ['POST', 'POST']],
  ['that is a pivot is not sent again', { pivot: true }, 'PAUSED', ['POST']],
])('a refused step %s', async (_, declared, status, methods) => {
  const { run, seen } = await stage();
  const ended = await run({ ask: ask(), save: { ...SAVE, ...declared } });
  expect([ended.status, seen.map((request) => request.split(' ')[0])]).toEqual([status, methods]);
});

test('a person decides if a write that cannot be undone has used the output', async () => {
  const { run, seen, prompts } = await stage();
  const ended = await run({ ask: ask(), mail: post({ to: '{{ needs.ask.places[0] }}' }), save: SAVE });
  expect([seen.length, prompts().length, ended.escalations.map(({ nodeId }) => nodeId)]).toEqual([2, 1, ['ask']]);
});

test('writes in flight that are all refused stand in nobody’s way', async () => {
  const { run, prompts } = await stage();
  const ended = await run({ ask: ask(), save: { ...SAVE, each: [1, 2, 3, 4] } });
  expect([ended.status, prompts().length]).toEqual(['COMPLETED', 2]);
});

test('a changed request is approved again', async () => {
  const { run, runtime, seen } = await stage();
  let ended = await run({ ask: ask(), save: { ...SAVE, approve: true } });
  for (const sent of [0, 1]) {
    const { id, kind } = ended.escalations.at(-1);
    expect([ended.status, kind, seen.length]).toEqual(['PAUSED', 'APPROVAL', sent]);
    await runtime.escalations.resolve(id, { action: 'APPROVE', by: 'test' });
    ended = await runtime.runs.wait(ended.id);
  }
  expect(ended.status).toBe('COMPLETED');
});

const use = (rest) => ({ use: { needs: ['ask'], value: 1, ...rest } });

test.each([
  ['a template', use({ value: '{{ needs.ask.due }}' })],
  ['a condition', use({ if: 'needs.ask.due == "May"' })],
  ['each', use({ each: '{{ needs.ask.lines }}' })],
  ['an item', use({ each: '{{ needs.ask.rows }}', value: '{{ item.sku }}' })],
  ['a loop in a template', use({ value: '{% for row in needs.ask.rows %}{{ row.sku }}{% endfor %}' })],
  ["a group's output", { ask: { nodes: { inner: ask() }, output: '{{ needs.inner.due }}' } }],
  ['until', { ask: ask('Where?', { repeat: { until: 'output.due == "May"', max: 1 } }) }],
  ["the workflow's output", {}, { output: '{{ needs.ask.due }}' }],
])('a model is asked for what %s lacks', async (_, nodes, rest) => {
  const answer = ({ prompt }) =>
    /due|lines|sku/.test(prompt) ? { due: 'May', lines: [1], rows: [{ sku: 1 }] } : { lines: 'one', rows: [{}] };
  const { run, prompts } = await stage({ answer });
  const ended = await run({ ask: ask(), ...nodes }, rest);
  expect([ended.status, prompts().length]).toEqual(['COMPLETED', 2]);
  expect(ended.mutations).toMatchObject([{ strategy: 'FEEDBACK', diagnosis: { signature: 'SEMANTIC_GAP' } }]);
});

test('it is told all that its consumers read, and a check is one of them', async () => {
  const { run, prompts } = await stage({ answer: () => ({}) });
  const rows = { needs: ['ask', 'use'], each: '{{ needs.ask.rows }}', value: '{{ item.sku }}' };
  const ended = await run({ ask: ask(), ...use({ value: '{{ needs.ask.due }}' }), rows });
  expect(prompts()[1]).toContain('read these fields: `due`, `rows`, `rows[]`, `rows[].sku`.');
  expect(ended.escalations.map(({ nodeId }) => nodeId)).toEqual(['use']);

  const checked = await run({ ask: ask('Check', { check: { run: ['echo', '{{ output.due }}'] } }) });
  expect(checked.mutations[0]).toMatchObject({ strategy: 'FEEDBACK' });
});

test('a field that the input lacks, or that a text cannot have, asks no model again', async () => {
  const { run, prompts } = await stage();
  await run({ ask: ask(), ...use({ value: '{{ needs.ask.country }} {{ input.due }}' }) });
  const ended = await run({ ask: { llm: { prompt: 'Where?' } }, ...use({ each: '{{ needs.ask }}' }) });
  expect(prompts()).toHaveLength(2);
  expect(ended.escalations[0].summary).toContain('`ask` answers in text');
});

test('an edge is added for a node that a refusal of all needs calls missing', async () => {
  const { run, prompts } = await stage({
    refuse: (request) => !request.includes('rate') && { error: 'rate is required' },
  });
  const rate = { value: { value: 2 } };
  const ended = await run({ ask: ask(), rate, use: post('{{ needs }}') });
  expect([ended.status, ended.mutations.map(({ strategy }) => strategy)]).toEqual(['COMPLETED', ['MISSING_EDGE']]);
  expect(prompts()).toHaveLength(1);

  const spelledOut = await run({ rate, use: post({ day: 1 }, { needs: [] }) });
  expect(spelledOut.mutations.map(({ strategy }) => strategy)).toEqual(['ASK']);
});

test('a complaint that names the topic of a skill brings that skill in', async () => {
  const { run } = await stage({
    answer: ({ prompt }) => ({ country: /Sweden is (\w+)/.exec(prompt)?.[1] ?? 'Sweden' }),
  });
  const skills = { codes: { topics: ['ISO code'], run: ['echo', 'Sweden is SE'], idempotent: true } };
  const ended = await run({ ask: ask(), save: SAVE }, { skills });
  expect([ended.status, ended.mutations.at(-1).strategy]).toEqual(['COMPLETED', 'SPECIALIZE']);
});
