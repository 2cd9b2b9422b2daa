import { healingAdvice } from '@reweave/engine';
import { describe, expect, onTestFinished, test } from 'vitest';
import { project, refusal } from '../files/testing/project.ts';
import { secretsReadBy } from '../templates/reads.ts';
import { inspectWorkflow, loadWorkflow, openCatalog, parseWorkflow } from './index.ts';

const ROW =
  '{ type: object, properties: { id: { type: integer }, name: { type: string } }, additionalProperties: false }';
const node = (
  fields,
) => `input: { type: object, properties: { rows: { type: array, items: { $ref: "#/$defs/row" } } }, $defs: { row: ${ROW} } }
nodes:
  one: { run: [ls], schema: ${ROW} }
  all: { each: [1, 2], run: [ls], schema: ${ROW} }
  use: { ${fields} }`;
const LEG = {
  'workflows/leg.yaml': `input: { required: [id], properties: { id: {} }, additionalProperties: false }\nnodes: { a: { value: 1 } }`,
};

describe('a node', () => {
  test.each([
    ['value: 1, sleep: 1s', 'this has value and sleep'],
    ['run: [ls], ask: why', 'this has run and ask'],
    ['value: 1, concurrency: 2', 'Add each'],
    ['value: 1, output: 1', 'Add nodes'],
    ['value: 1, repeat: { until: output == 1 }', 'repeat.max: This field is required'],
    ['nodes: { a: { value: 1 } }, pivot: true', 'pivot does not apply to a node with nodes'],
    ['sleep: 1s, schema: {}', 'schema does not apply'],
    ['sleep: { until: tomorrow }', 'is not a date'],
    ['nodes: {}', 'at least one node'],
    ['value: 1, needs: one, needsAny: one', 'in both needs and needsAny'],
    ['value: 1, needsAny: [on]', 'Did you mean "one"?'],
    ['nodes: { a: { value: 1, needs: one } }', '"one" is outside this graph'],
    ['nodes: { a: { value: 1, needs: a } }', 'cycle: a → a'],
    ['nodes: { a: { value: "{{ needs.one }}" } }', 'the needs of the node around'],
    ['run: [ls], with: { amount: 1 }, approve: { edit: amuont }', 'Did you mean "amount"?'],
    ['run: [ls], approve: { if: with.amount > 1 }', 'with.amount, which is not given'],
    ['value: "{{ item }}"', '"item" exists only inside a node with each'],
    ['value: 1, each: [1], if: item > 0', "not in that node's own if"],
    ['value: "{{ previous }}", each: [1]', 'only inside a node with repeat'],
    ['value: 1, each: input.rows', 'each needs a list, and this gives text'],
    ['value: 1, needs: one, each: "{{ needs.one }}"', 'this gives a mapping'],
    ['value: 1, if: needs.one.id == 1', 'add "one" to this node\'s needs'],
    ['value: 1, if: true and true or false', 'mixes and with or'],
    ['value: 1, needs: one, if: needs.one.name', 'is text, which is neither true nor false'],
    ['value: 1, needs: one, if: needs.one.name > 3', 'compares text with a number'],
    ['value: "{{ needs.one.nmae }}", needs: one', 'The schema of needs.one has no field "nmae"'],
    ['value: "{{ needs.all[0].nmae }}", needs: all', 'Did you mean "name"?'],
    ['value: "{{ item.nmae }}", each: "{{ input.rows }}"', 'The schema of item has no field'],
    [`run: [ls], schema: ${ROW}, repeat: { until: output.done, max: 2 }`, 'The schema of output has no field'],
    ['workflow: lge', 'There is no workflow "lge" beside this file or in workflows/. Did you mean "leg"?'],
    ['workflow: leg', 'requires the input "id"'],
    ['workflow: leg, with: { id: 1, di: 2 }', 'takes no input "di"'],
    ['workflow: flow', 'The files form a cycle: flow → flow'],
    ['http: { url: "http://a", accept: 44 }', 'from 200 to 599'],
  ])('with %s is refused', async (fields, message) => {
    const refused = await refusal(project(LEG).load(node(fields)));
    expect(refused).toMatch(/^flow.yaml:5: nodes.use/);
    expect(refused).toContain(message);
  });

  test.each([
    'value: null',
    'value: "{{ needs.all.size }} {{ needs.all.first.name.size }} {{ input.other.thing }}", needs: all',
    'needs: one, each: [1], nodes: { one: { value: 1 }, b: { needs: one, if: item > 0, value: "{{ needs.one.x }}" } }',
    'each: "{{ input.rows }}", nodes: { a: { each: "{{ input.other }}", value: "{{ item.x }}" } }',
  ])('with %s is valid', async (fields) => {
    expect((await project().load(node(fields))).nodes).toHaveLength(3);
  });

  test('that holds itself is refused', async () => {
    const { settings, directory } = project();
    const loop = { nodes: {} };
    loop.nodes.a = loop;
    expect(await refusal(parseWorkflow(loop, { name: 'x', directory }, await settings()))).toMatch(/nested past/);
  });
});

describe('other files', () => {
  test('are pinned at any depth, with their models and secrets', async () => {
    const files = {
      'workflows/middle.yaml': 'nodes: { a: { workflow: Inner } }',
      'workflows/x.yaml': `name: Inner\nnodes: { a: { if: 'secrets.TOKEN != "off"', llm: { prompt: hi, models: openai/gpt-4o } } }`,
    };
    const { load } = project(files, { TOKEN: 'hush-hush', OPENAI_API_KEY: 'test-key' });
    const workflow = await load('nodes: { a: { workflow: middle }, b: { workflow: Inner } }');
    expect(Object.keys(workflow.files).sort()).toEqual(['Inner', 'middle']);
    expect(workflow.files.middle.files).toBeUndefined();
    expect(workflow.policy.models.map(({ id }) => id)).toContain('openai/gpt-4o');
    expect([...secretsReadBy(workflow)]).toEqual(['TOKEN']);
    expect(await refusal(project(files, { TOKEN: 'hush-hush' }).load('nodes: { a: { workflow: middle } }'))).toMatch(
      /nodes.a.workflow: The key for its model is missing/,
    );
  });

  test('are advised on once, where they are first used', async () => {
    const { load } = project({ 'workflows/pay.yaml': 'nodes: { send: { each: [1], run: [ls] } }' });
    const workflow = await load('nodes: { a: { nodes: { b: { workflow: pay } } }, c: { workflow: pay } }');
    expect(healingAdvice(workflow).map(({ nodeId }) => nodeId)).toEqual(['a/b/send']);
  });

  test('are found beside the file, and may form no cycle', async () => {
    const { at, settings } = project({
      'else/a.yaml': 'nodes: { x: { workflow: b } }',
      'else/b.yaml': 'nodes: { x: { nodes: { y: { workflow: a } } } }',
    });
    expect(await refusal(loadWorkflow(at('else/a.yaml'), await settings()))).toContain('cycle: a → b → a.');
  });

  test('are taken up by the catalog when they change', async () => {
    const { settings, write } = project({
      'workflows/main.yaml': 'nodes: { a: { workflow: part } }',
      'workflows/part.yaml': '',
    });
    const catalog = await openCatalog(await settings(), { watch: true });
    onTestFinished(catalog.close);
    expect(() => catalog.get('main')).toThrow('"part" is not valid: workflows/part.yaml');
    for (const word of ['first', 'second']) {
      write('workflows/part.yaml', `description: ${word}\nnodes: { a: { value: 1 } }`);
      await expect.poll(() => catalog.list()[0].workflow?.files.part.description).toBe(word);
    }
  });
});

test.each([
  ['a.mjs', 'export const totals = () => 1; throw new Error("It was run.");', 'Did you mean "totals"?'],
  ['a.mjs', 'function total() {}', 'exports no function "total"'],
  ['a.ts', 'export function other<T>(a: T): T { return a; }', 'exports no function "total"'],
  ['a.ts', 'export const total = async (a: number): Promise<number> => a;', 'valid'],
  ['a.mjs', 'export const a = () => 1, total = () => 2;', 'valid'],
  ['a.mjs', 'export * from "./b.mjs";', 'valid'],
  ['a.mjs', 'export default { total() {} };', 'valid'],
  ['a.cjs', 'module.exports = require("./b.cjs");', 'valid'],
])('check looks for an export in %s: %s', async (name, source, verdict) => {
  const { write, settings } = project({ [name]: source });
  const file = write('flow.yaml', `nodes: { a: { nodes: { b: { call: ./${name}#total } } } }`);
  const inspected = inspectWorkflow(file, await settings());
  expect(await inspected.then(() => 'valid', String)).toContain(verdict);
});
