// Repairs whose parts lie on both sides of the engine: prompts, cuts, joins, history and memory. Models are simulated.
import { startSimulator } from '@reweave/simulator';
import { expect, onTestFinished, test } from 'vitest';
import { scratchProject } from './support/index.ts';

const STEPS = `
const fail = (message, details) => { throw Object.assign(new Error(message), details); };
export const broken = () => fail('no such table');
export const mirror = () => 'from the mirror';
export const shout = ({ with: { text } }) => (text.length > 40 ? fail('too much', { kind: 'CONTEXT_OVERFLOW' }) : text.toUpperCase());
export const hopeless = () => fail('too much', { kind: 'CONTEXT_OVERFLOW' });
export const unsure = ({ output }) => ({ pass: output.verdict === 'reject', message: 'It approves an injection.' });
`;
const step = (name, rest = {}) => ({ call: `./steps.mjs#${name}`, idempotent: true, ...rest });
const logOf = (run) => run.mutations.map(({ level, type, strategy }) => `${level} ${type} ${strategy}`);

async function stage(script, settings = {}) {
  const simulator = await startSimulator({ script });
  onTestFinished(() => simulator.close());
  const project = scratchProject({ 'workflows/steps.mjs': STEPS });
  const provider = (name) => [name, { type: 'openai-compatible', baseUrl: simulator.baseUrl(name), simulated: true }];
  const models = { 'main/m': { family: 'alpha' }, 'other/m': { family: 'beta' } };
  project.settings({ providers: Object.fromEntries(['main', 'other'].map(provider)), models, ...settings });
  const run = async (definition) => (await project.json('run', project.workflow('flow', definition))).value;
  return { project, simulator, run };
}

const llm = (prompt, rest = {}) => ({ llm: { models: ['main/m'], prompt }, ...rest });

test('a fix that a person chose to remember heals the next run, until it is revoked', async () => {
  const project = scratchProject({ 'workflows/steps.mjs': STEPS });
  project.workflow('flow', { skills: { mirror: step('mirror') }, nodes: { load: step('broken') } });
  const served = await project.serve();
  const first = await served.reach(await served.startRun('flow'), 'PAUSED');
  const { id } = first.escalations[0];
  await served.resolve({
    id,
    action: 'APPLY_PATCH',
    patch: [{ type: 'REPLACE_NODE', id: 'load', skill: 'mirror' }],
    remember: true,
  });
  await served.reach(first.id, 'COMPLETED');

  const second = await served.reach(await served.startRun('flow'), 'COMPLETED');
  expect([second.output, second.escalations, logOf(second).at(-1)]).toEqual([
    { load: 'from the mirror' },
    [],
    '3 REPLACE_NODE ANALOGIZE',
  ]);
  expect(second.mutations.at(-1).diagnosis.evidence.at(-1)).toContain(id);

  await served.ask('mutation($id: ID!) { revokeRememberedFix(id: $id) { id } }', { id });
  const third = await served.reach(await served.startRun('flow'), 'PAUSED');
  expect(third.escalations).toHaveLength(1);
});

test('a node that failed in earlier runs is replaced without a retry', async () => {
  const { run } = await stage();
  const flow = { skills: { mirror: step('mirror') }, nodes: { load: step('broken', { alternatives: ['mirror'] }) } };
  const runs = [];
  for (let count = 0; count < 6; count += 1) runs.push(await run(flow));
  expect(runs.map(({ mutations: [{ strategy, diagnosis }] }) => `${strategy} ${diagnosis.temporal}`)).toEqual([
    'RETRY TRANSIENT',
    'RETRY TRANSIENT',
    'ALTERNATIVE_SKILL INTERMITTENT',
    'ALTERNATIVE_SKILL PERSISTENT',
    'ALTERNATIVE_SKILL PERSISTENT',
    'ALTERNATIVE_SKILL PERSISTENT',
  ]);
});

test('a skill that keeps failing elsewhere is replaced without a retry', async () => {
  const { run } = await stage(undefined, { breaker: { threshold: 100 } });
  const skills = { query: step('broken'), mirror: step('mirror') };
  await run({ skills, nodes: { a: { skill: 'query' }, b: { skill: 'query' } } });
  const { mutations } = await run({ skills, nodes: { other: { skill: 'query', alternatives: ['mirror'] } } });
  expect(mutations).toMatchObject([{ strategy: 'ALTERNATIVE_SKILL', diagnosis: { temporal: 'PERSISTENT' } }]);
});

test('a text is split until it fits, and loses nothing', async () => {
  const text =
    'Grüße aus Köln. 世界は広い。\n\nThe quick brown fox jumps over the lazy dog 🦊 again and again.\n'.repeat(3);
  const { run } = await stage();
  expect((await run({ nodes: { shout: step('shout', { with: { text }, split: 'text' }) } })).output).toEqual({
    shout: text.toUpperCase(),
  });
});

test('a split that can never fit is given up and undone', async () => {
  const { run } = await stage();
  const ended = await run({ nodes: { x: step('hopeless', { with: { text: 'word '.repeat(2000) }, split: 'text' }) } });
  expect([ended.status, ended.nodes.map(({ id }) => id), ended.escalations.map(({ nodeId }) => nodeId)]).toEqual([
    'PAUSED',
    ['x'],
    ['x'],
  ]);
});

test("a model's overflow is split, and the parts' answers are merged by a prompt", async () => {
  const { run, simulator } = await stage(({ prompt }) =>
    prompt.includes('PART-SUMMARY')
      ? { json: { summary: 'whole' } }
      : { fault: 'overflow', aboveLength: 1500, json: { summary: 'PART-SUMMARY' } },
  );
  const schema = { type: 'object', required: ['summary'] };
  const ended = await run({
    nodes: {
      sum: llm('Sum up {{ with.text }}', { with: { text: 'A line of text.\n'.repeat(250) }, split: 'text', schema }),
    },
  });
  expect(ended.output).toEqual({ sum: { summary: 'whole' } });
  expect(simulator.calls.at(-1).prompt.match(/PART-SUMMARY/g)).toHaveLength(4);
});

test('a confident answer that its check rejects is reviewed by another family, and moved to it', async () => {
  const { run } = await stage(
    ({ provider, prompt }) => {
      if (provider === 'main') return { json: { verdict: 'approve', confidence: 0.95 } };
      return {
        json: prompt.includes('"correct"')
          ? { correct: false, reason: 'It misses one.' }
          : { verdict: 'reject', confidence: 0.9 },
      };
    },
    { reviewers: ['other/m'] },
  );
  const ended = await run({
    nodes: { review: llm('Review it.', { schema: { type: 'object' }, check: { call: './steps.mjs#unsure' } }) },
  });
  expect([ended.status, logOf(ended)]).toEqual(['COMPLETED', ['1 LOOP_BACK FEEDBACK', '3 REPLACE_NODE OTHER_FAMILY']]);
});

test("a planner's bad reply is a failed attempt, and its good one a repair", async () => {
  const patch = [{ type: 'REPLACE_NODE', id: 'load', skill: 'mirror' }];
  const { run } = await stage(({ count }) => (count === 1 ? 'I would rather not.' : { json: patch }), {
    planner: ['other/m'],
  });
  const ended = await run({ skills: { mirror: step('mirror') }, nodes: { load: step('broken') } });
  expect([ended.output, logOf(ended).at(-1)]).toEqual([{ load: 'from the mirror' }, '3 REPLACE_NODE PLANNER']);
  expect(ended.nodes[0].attempts.filter(({ model }) => model).map(({ failure }) => failure?.kind)).toEqual([
    'INVALID_OUTPUT',
    undefined,
  ]);
});

test('two deadlocked models are merged into one call where the budget rules drafts out', async () => {
  const usage = { input: 900, output: 100 };
  const { run } = await stage(({ count }) => ({
    usage,
    json:
      count === 1
        ? { failure: { message: 'I need the queries.', blockedOn: 'queries' } }
        : { tables: { n: 1 }, queries: { n: 2 } },
  }));
  const schema = { type: 'object', required: ['n'] };
  const nodes = {
    tables: llm('Design tables.', { schema }),
    queries: llm('Query {{ needs.tables }}', { needs: ['tables'], schema }),
  };
  const ended = await run({ budget: { tokens: 3000 }, nodes });
  expect([ended.output, logOf(ended)[0]]).toEqual([{ queries: { n: 2 } }, '4 ADD_NODE MERGE']);
});
