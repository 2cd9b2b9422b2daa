import { healingAdvice } from '@reweave/engine';
import { expect, test } from 'vitest';
import { project, refusal } from '../files/testing/project.ts';

const SETTINGS = { 'reweave.yaml': 'mcp: { docs: { run: [docs] } }' };
const file = (node, skills = '') => `skills:
  pay:
    input: { type: object, required: [amount], properties: { amount: { type: number } }, additionalProperties: false }
    run: [pay, "{{ with.amount }}"]
    approve: { if: with.amount > 100 }
  ${skills}
nodes:
  a: { ${node} }`;
const agent = (tools, more = '') => `llm: { prompt: Help, models: [openai/gpt-6.1-sol], tools: [${tools}] }${more}`;
const load = (node, skills?) => project(SETTINGS, { OPENAI_API_KEY: 'key-0123456789' }).load(file(node, skills));

test.each([
  [agent('pai'), '', 'Did you mean "pay"?'],
  [agent('pay, pay'), '', 'listed twice'],
  [agent('docs'), '', 'write docs/*'],
  [agent('doc/*'), '', 'Did you mean "docs"?'],
  [agent('docs/read*'), '', 'or all as server/*'],
  [agent('a.b, a_b'), 'a.b: { run: [ls] }\n  a_b: { run: [ls] }', 'would know both'],
  [agent('pay', ', pivot: true'), '', 'pivot does not apply to a model with tools'],
  ['llm: { prompt: Help, maxTurns: 3 }', '', 'Add tools'],
  [`value: 1, check: { ${agent('pay')} }`, '', 'tools'],
  [agent('x'), `x: { ${agent('y')} }\n  y: { ${agent('x')} }`, 'x → y → x'],
  [agent('x'), 'x: { run: [ls], input: { type: string } }', 'Arguments are a mapping'],
  [agent('x'), 'x: { run: [ls], input: { type: objekt } }', 'not a valid JSON Schema'],
  [agent('x'), 'x: { run: [ls, "{{ with.pth }}"], input: { properties: { path: {} } } }', 'Did you mean "path"?'],
  [agent('x'), 'x: { run: [ls], input: { properties: { n: {} } }, approve: { edit: m } }', 'there is no "m"'],
  [
    agent('x'),
    'x: { run: [ls], input: { properties: { n: { type: string } } }, approve: { if: with.n > 1 } }',
    'compares text',
  ],
  ['skill: pay', '', 'requires "amount"'],
  ['skill: pay, with: { amount: lots }', '', 'cannot take this'],
  ['skill: pay, with: { amount: 1, to: me }', '', 'takes no "to"'],
])('%s with the skills %j is refused: %s', async (node, skills, message) => {
  expect(await refusal(load(node, skills))).toContain(message);
});

test("a node that uses a skill asks whenever its own rule or the skill's would", async () => {
  const { nodes } = await load('skill: pay, with: { amount: 1 }, approve: { if: with.amount < 0 }');
  expect(nodes[0].approve.if).toBe('(with.amount < 0) or (with.amount > 100)');
});

test('check names the tools that cannot heal', async () => {
  const workflow = await load(agent('pay, look, docs/*'), 'look: { run: [ls], idempotent: true }');
  expect(healingAdvice(workflow)).toEqual([
    { nodeId: 'a/pay', message: expect.stringContaining('`idempotent: true`') },
  ]);
});
