// Only the model provider is simulated.
import { chmodSync, statSync } from 'node:fs';
import { loadWorkflow, suggestForProject } from '@reweave/runtime';
import { startSimulator } from '@reweave/simulator';
import { applyPatch } from 'diff';
import { expect, onTestFinished, test } from 'vitest';
import { decision, stage } from './recovery/stage.ts';
import { shop } from './safety/shop.ts';

const FILE = 'workflows/job.yaml';
const SCHEMA = 'schema: { type: object, required: [country] }';
const STEPS = `
export const law = () => 'statute 7';
export const broken = () => { throw new Error('gone'); };
export const lawful = ({ output }) => ({ pass: output === 'lawful', topic: 'law', message: 'unlawful' });
export const iso = ({ output, input }) => ({ pass: output === 'SE', message: 'for town-' + input.n + ' use an {{ ISO }} code' });
`;

async function project(text: string, script = () => 'OK') {
  const simulator = await startSimulator({ seed: 1, script });
  onTestFinished(() => simulator.close());
  const providers = { sim: { type: 'openai-compatible', baseUrl: simulator.baseUrl('sim') } };
  const usdPerMillion = { input: 1, output: 1 };
  const models = { 'sim/small': { tier: 1, usdPerMillion }, 'sim/large': { tier: 3, usdPerMillion } };
  const staged = await stage({ providers, models, retry: { delay: '1ms' } });
  const { project, settings, store, read } = staged;
  project.write(FILE, text);
  project.write('workflows/steps.mjs', STEPS);
  const { runs } = await staged.open();
  let count = 0;
  const run = async (input = {}) => {
    const id = await runs.start(await loadWorkflow(project.path(FILE), settings), { input: { n: ++count, ...input } });
    await runs.rested(id);
    return read(id);
  };
  const repeat = async (times: number, input?) => {
    for (let left = times; left > 1; left -= 1) await run(input);
    return run(input);
  };
  const suggest = (write = false) => suggestForProject(store.database, settings, { write });
  /** Writes the one suggestion, and holds the next run to the same output with no repair. */
  const settle = async (kind: string, before, input?) => {
    const old = project.read(FILE);
    const suggestions = await suggest(true);
    expect(suggestions).toMatchObject([{ kind, written: true }]);
    expect(applyPatch(old, suggestions[0].diff)).toBe(project.read(FILE));
    const { head, mutations } = await run(input);
    expect([head.status, head.output, mutations]).toEqual(['COMPLETED', before.head.output, []]);
    expect(await suggest()).toEqual([]);
    return suggestions[0];
  };
  return { ...staged, simulator, runs, run, repeat, suggest, settle };
}

const onlyLarge = ({ model }) => ({ json: model === 'large' ? { country: 'SE' } : {} });
const CHAIN = `# Kept.\r
nodes:\r
  ask:\r
    llm:\r
      models:\r
        - sim/small # cheap\r
        - sim/large # able\r
      prompt: Where?\r
    ${SCHEMA}\r
`;

test('a model that keeps being needed goes to the front, once three runs show it', async () => {
  const { repeat, suggest, settle, simulator, project: files } = await project(CHAIN, onlyLarge);
  await repeat(2);
  expect(await suggest()).toEqual([]);
  await repeat(3);
  const calls = simulator.calls.length;
  const sixth = await repeat(1);
  expect(simulator.calls.slice(calls).map(({ model }) => model)).toEqual(['small', 'large']);

  const served = await files.serve();
  const { suggestions } = await served.ask('{ suggestions(workflow: "job") { nodeId kind diff } }');
  expect((await files.json('suggest', 'job')).value.suggestions).toMatchObject([{ ...suggestions[0], nodeId: 'ask' }]);
  expect([files.read(FILE), (await files.exec('suggest', 'jbo')).code]).toEqual([CHAIN, 2]);

  chmodSync(files.path(FILE), 0o440);
  await expect(suggest(true)).rejects.toThrow(/read-only/);
  chmodSync(files.path(FILE), 0o640);
  const { evidence, saving } = await settle('MODEL', sixth);
  expect([evidence, saving.tries, saving.usd > 0]).toEqual(['Needed `sim/large` in 6 of 6 runs.', 1.8, true]);
  expect(files.read(FILE)).toBe(CHAIN.replace(/(sim\/small.*)(\r\n +- )(sim\/large.*)/, '$3$2$1'));
  expect(statSync(files.path(FILE)).mode & 0o777).toBe(0o640);
});

test('a model that few items need, or that only stood in during an outage, stays where it is', async () => {
  const llm = (prompt) => `llm: { models: [sim/small, sim/large], prompt: "${prompt}" }`;
  const text = `nodes:\n  few: { each: [a, b, c], ${llm('Item {{ item }}.')}, ${SCHEMA} }\n  out: { ${llm('Down')} }\n`;
  const { repeat, suggest } = await project(text, ({ model, prompt }) => {
    if (prompt.includes('Down')) return model === 'small' ? { fault: 'server-error' } : 'OK';
    return prompt.includes('Item b.') ? onlyLarge({ model }) : { json: { country: 'SE' } };
  });
  expect((await repeat(3)).head.status).toBe('COMPLETED');
  expect(await suggest()).toEqual([]);
});

test('a node in a file that another runs is changed in its own file', async () => {
  const { repeat, suggest, project: files } = await project('nodes:\n  sub: { workflow: inner }\n', onlyLarge);
  files.workflow('inner', CHAIN);
  await repeat(3);
  expect(await suggest(true)).toMatchObject([{ workflow: 'inner', nodeId: 'ask', file: 'workflows/inner.yaml' }]);
  expect((await repeat(1)).mutations).toEqual([]);
});

test("a missing edge becomes a need, and the workflow's output stays what it was", async () => {
  const {
    repeat,
    settle,
    project: files,
  } = await project('nodes:\n  rate: { value: 3 }\n  total:\n    call: ./total.mjs#total\n');
  const blocked = `Object.assign(new Error('no rate'), { blockedOn: 'rate' })`;
  files.write(
    'workflows/total.mjs',
    `export function total({ needs }) { if (!needs.rate) throw ${blocked}; return 6; }`,
  );
  await settle('EDGE', await repeat(3));
  expect(files.read(FILE)).toContain('  total:\n    needs: [rate]\n    call:');
});

test.each([
  ['', 'needs.lawyer }}'],
  ['    each: [a, b]\n', 'needs.lawyer[index] }}'],
])('a specialist becomes a node (%j)', async (each, read) => {
  const {
    repeat,
    settle,
    project: files,
  } = await project(
    `skills:
  lawyer: { call: ./steps.mjs#law, idempotent: true, topics: [law] }
nodes:
  draft:
${each}    llm:
      models: sim/small
      prompt: |
        Draft it.
    check: { call: ./steps.mjs#lawful }
`,
    ({ prompt }) => (prompt.includes('statute 7') ? 'lawful' : 'careless'),
  );
  await settle('SPECIALIST', await repeat(3));
  expect(files.read(FILE)).toContain(read);
});

test('a remembered patch is written in, unless it has been revoked', async () => {
  const {
    run,
    repeat,
    runs,
    settle,
    suggest,
    store,
    project: files,
  } = await project(`skills:
  spare: { call: ./steps.mjs#law, idempotent: true }
nodes:
  look:
    call: ./steps.mjs#broken
    idempotent: true
    description: Stays. # So does this.
`);
  const { head, escalations } = await run();
  const patch = [{ type: 'REPLACE_NODE', id: 'look', skill: 'spare' }];
  await runs.request(head.id, decision(escalations[0].id, 'ada', { action: 'APPLY_PATCH', patch, remember: true }));
  await runs.rested(head.id);
  const last = await repeat(2);
  await store.db.rememberedFix.updateMany({ data: { revokedAt: 1 } });
  expect(await suggest()).toEqual([]);
  await store.db.rememberedFix.updateMany({ data: { revokedAt: null } });
  await settle('PATCH', last);
  expect(files.read(FILE)).toMatch(/ {2}look:\n {4}skill: spare\n {4}description: Stays. # So does this.\n$/);
});

test('a node that keeps being too big is split before its first try, and a small input is not', async () => {
  const { run, repeat, settle, simulator } = await project(
    'nodes:\n  sum:\n    llm: { models: sim/small, prompt: "{{ with.pages | json }}" }\n    with: { pages: "{{ input.pages }}" }\n    split: pages\n    schema: { type: array }\n',
    ({ prompt }) => ({
      json: prompt.match(/page\d/g),
      fault: prompt.match(/page\d/g).length > 2 ? 'overflow' : undefined,
    }),
  );
  const input = { pages: Array.from({ length: 8 }, (_, index) => `page${index}`) };
  const last = await repeat(3, input);
  const calls = simulator.calls.length;
  expect((await settle('SPLIT', last, input)).diff).toContain('+    splitAbove: 2\n');
  expect(simulator.calls.length - calls).toBe(4);
  expect((await run({ pages: ['page1', 'page2'] })).nodes).toHaveLength(1);
});

test("a complaint goes into the prompt as text, less each run's own data", async () => {
  const { repeat, settle, simulator } = await project(
    JSON.stringify({
      nodes: { ask: { llm: { models: ['sim/small'], prompt: 'Where?' }, check: { call: './steps.mjs#iso' } } },
    }),
    ({ prompt }) => (prompt.includes('ISO') ? 'SE' : 'Sweden'),
  );
  await settle('COMPLAINT', await repeat(3));
  expect(simulator.calls.at(-1).prompt).toMatch(/^Where\?\n\n.*for town-… use an \{ \{ ISO \}\} code$/);
});

const saving = (url: string, models: string) => `nodes:
  ask: { llm: { models: [${models}], prompt: Where? }, ${SCHEMA} }
  save: { needs: ask, http: { url: "${url}/{{ needs.ask.country }}", body: { country: "{{ needs.ask.country }}" } } }
`;

test('what a tool keeps refusing goes into the prompt of the model behind it', async () => {
  const { url } = await shop((path) => (path === '/SE' ? 200 : 422));
  const script = ({ prompt }) => ({ json: { country: prompt.includes('422') ? 'SE' : 'Sweden' } });
  const { repeat, settle } = await project(saving(url, 'sim/small'), script);
  expect((await settle('COMPLAINT', await repeat(3))).nodeId).toBe('ask');
});

test('asking again a model whose answers a tool keeps refusing is passed over too', async () => {
  const { url } = await shop((path) => (path === '/SE' ? 200 : 422));
  const script = ({ model }) => ({ json: { country: model === 'large' ? 'SE' : 'Sweden' } });
  const { repeat, settle } = await project(saving(url, 'sim/small, sim/large'), script);
  const sixth = await repeat(6);
  expect(sixth.mutations.map(({ strategy }) => strategy)).toEqual(['HIGHER_TIER']);
  await settle('MODEL', sixth);
});
