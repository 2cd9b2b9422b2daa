import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { diffLines } from 'diff';
import { afterAll, expect, test } from 'vitest';
import { Document, isScalar, parse, visit } from 'yaml';
import { loadSettings } from '../settings/index.ts';
import { inspectWorkflow } from '../workflows/index.ts';
import { withChange } from './apply.ts';

const SEEDS = Number(process.env.PROPERTY_RUNS ?? 150);
const directory = mkdtempSync(path.join(tmpdir(), 'suggest-'));
const file = path.join(directory, 'flow.yaml');
const settings = await loadSettings({ directory, env: {} });
afterAll(() => rmSync(directory, { recursive: true }));

function randomOf(seed: number) {
  let state = seed * 7919;
  return (choices) => {
    state = (state * 48_271) % 2_147_483_647;
    return choices[Math.floor(state / 256) % choices.length];
  };
}

const PROMPTS = ['Where?', 'Say: "it\'s #1" {{ input.a }}', 'One\n\nTwo ü\n', 'Kept\n\n\n', `${'long '.repeat(30)}end`];
const ADDED = ['Be brief.', 'Use "x": y # z\nand \\ this', 'ü 😀 \u2028 {{ input.b }}'];

function definitionOf(pick) {
  const models = ['ollama/a', 'ollama/b', 'ollama/c'];
  const llm = { models, prompt: pick(PROMPTS) };
  const ask = { ...pick([{}, { needs: ['first'] }, { needs: 'first' }, { needs: [] }]), llm };
  const twin = pick([ask, { llm }, { llm: { models, prompt: 'Other' } }, { value: 2 }]);
  const sized = { ...ask, with: { text: '{{ input.text }}' }, split: 'text' };
  const nodes = { first: { value: 1 }, side: { value: 1.5 }, ask: sized, twin };
  return { output: '{{ needs.ask }}', skills: { spare: { llm: { models: 'ollama/d', prompt: 'Spare' } } }, nodes };
}

/** In any mix of styles, with anchors for what is shared, and a numbered comment wherever one can stand. */
function yamlOf(definition, pick): string {
  const document = new Document(definition);
  let comments = 0;
  visit(document, {
    Value(key, node, above) {
      const isInFlow = above.some((outer) => outer.flow);
      if (!isScalar(node)) node.flow = node.items.length === 0 || (above.length > 3 && pick([true, false, false]));
      else if (key !== 'key' && typeof node.value === 'string')
        node.type = pick([
          'PLAIN',
          'QUOTE_DOUBLE',
          'QUOTE_SINGLE',
          ...(isInFlow ? [] : ['BLOCK_LITERAL', 'BLOCK_FOLDED']),
        ]);
      if (isInFlow || !isScalar(node) || pick([true, true, false])) return;
      if (key === 'key') node.commentBefore = ` note${++comments}.`;
      else if (node.type !== 'PLAIN') node.comment = ` note${++comments}.`;
    },
  });
  return document.toString({ indent: pick([2, 4]), indentSeq: pick([true, false]), lineWidth: pick([0, 60]) });
}

function textOf(definition, pick): string {
  const isJson = pick([true, false, false, false]);
  const text = isJson ? JSON.stringify(definition, null, pick([0, 2, '\t'])) : yamlOf(definition, pick);
  return pick(['', '', '\ufeff']) + text.replaceAll('\n', pick(['\n', '\r\n']));
}

/** Each gives a change, and makes it by hand on the node as plain data. */
const CHANGES = {
  model(nodes, pick) {
    const models = [...new Set([pick(['ollama/b', 'ollama/c', 'ollama/new']), ...nodes.ask.llm.models])];
    nodes.ask.llm.models = models;
    return (edit) => Object.assign(edit.call('ask'), { models });
  },
  edge(nodes) {
    nodes.ask.needs = [nodes.ask.needs ?? [], 'side'].flat();
    return (edit) => edit.connect('side', 'ask');
  },
  specialist(nodes) {
    nodes.spare = { skill: 'spare', with: { no: 'yes' } };
    nodes.ask.needs = [nodes.ask.needs ?? [], 'spare'].flat();
    return (edit) => edit.connect(edit.addNode('ask', ['spare'], nodes.spare), 'ask');
  },
  patch(nodes) {
    nodes.twin = { ...(nodes.twin.needs && { needs: nodes.twin.needs }), skill: 'spare' };
    return (edit) => {
      delete edit.node('twin').value;
      edit.replaceMethod('twin', 'skill', 'spare');
    };
  },
  split(nodes) {
    nodes.ask.splitAbove = 40;
    return (edit) => edit.set('ask', 'split', 'splitAbove', 40);
  },
  complaint(nodes, pick) {
    const added = pick(ADDED);
    nodes.ask.llm.prompt = nodes.ask.llm.prompt.replace(/\s*$/, (end) => `\n\n${added}${end}`);
    return (edit) => edit.addToPrompt('ask', added);
  },
};

const lf = (text: string) => text.replaceAll('\r\n', '\n');
const commentsOf = (text: string) => (text.match(/# note\d+\./g) ?? []).sort();

test('a written suggestion passes `check`, and changes nothing else in the file', async () => {
  for (let seed = 1; seed <= SEEDS; seed += 1) {
    const pick = randomOf(seed);
    const text = textOf(definitionOf(pick), pick);
    const wanted = JSON.parse(JSON.stringify(parse(lf(text))));
    const kind = pick(Object.keys(CHANGES));
    const changed = await withChange(file, text, { apply: CHANGES[kind](wanted.nodes, pick) }, settings);
    const story = `seed ${seed}, ${kind}:\n${text}\nbecame\n${changed}`;
    expect(changed, story).toBeDefined();
    writeFileSync(file, changed);
    await inspectWorkflow(file, settings);
    expect(text.includes('"output"') ? JSON.parse(changed.trim()) : parse(lf(changed)), story).toEqual(wanted);
    expect(/(?<!\r)\n/.test(changed) && text.includes('\r'), story).toBe(false);

    // What a patch replaces goes with the comments inside it.
    if (kind !== 'patch') expect(commentsOf(changed), story).toEqual(commentsOf(text));
    const start = text.search(kind === 'patch' ? /"?twin"?:/ : /"?ask"?:/);
    expect(changed.slice(0, start), story).toBe(text.slice(0, start));
    const twin = text.slice(text.search(/"?twin"?:/));
    if (kind !== 'patch' && !twin.includes('*')) expect(changed.endsWith(twin), story).toBe(true);
    if (kind === 'split')
      expect(
        diffLines(text, changed).filter(({ added }) => added),
        story,
      ).toMatchObject([{ value: expect.stringMatching(/^(.*split\b.*\r?\n)?.*splitAbove.*(\r?\n)?$/) }]);
  }
});

test('a value that a merge key brought in is overridden, and its anchor stays', async () => {
  const head =
    'x-base: &base\n  llm: { models: [ollama/a, ollama/b], prompt: Hi }\n  timeout: 1.50s\nnodes:\n  ask:\n    <<: *base\n';
  const apply = (edit) => edit.call('ask').models.reverse();
  expect(await withChange(file, head, { apply }, settings)).toBe(
    `${head}    llm:\n      models: [ollama/b, ollama/a]\n      prompt: Hi\n`,
  );
});

test('a change that would not pass `check` is not made', async () => {
  const text = 'nodes:\n  a: { value: 1 }\n  b: { needs: a, value: 2 }\n';
  expect(await withChange(file, text, { apply: (edit) => edit.connect('b', 'a') }, settings)).toBeUndefined();
});

test('a skill that another node uses is left alone', async () => {
  const head = 'skills:\n  s: { llm: { models: ollama/a, prompt: Hi } }\nnodes:\n  a: { skill: s }\n';
  const apply = (edit) => edit.addToPrompt('b', 'Now.');
  expect(await withChange(file, `${head}  b: { skill: s }\n`, { apply }, settings)).toBe(
    `${head}  b: { llm: { models: ollama/a, prompt: "Hi\\n\\nNow." } }\n`,
  );
});

test.each([
  ['{ title: Sure }', { by: ['legal'], title: 'Sure' }],
  ['true', { by: ['legal'] }],
  ['false', { by: ['legal'], if: 'input.big' }],
  ['{ by: [sales] }', undefined],
])("a node with approve: %s keeps its skill's rule when it stops using the skill", async (own, wanted) => {
  const skill = '{ llm: { models: ollama/a, prompt: Hi }, approve: { by: [legal], if: input.big } }';
  const text = `skills:\n  s: ${skill}\nnodes:\n  a: { skill: s }\n  b: { skill: s, approve: ${own} }\n`;
  const copy = (edit) => edit.addToPrompt('b', 'Now.');
  const replace = (edit) => edit.replaceMethod('b', 'llm', { models: 'ollama/b', prompt: 'Now.' });
  for (const apply of [copy, replace]) {
    const changed = await withChange(file, text, { apply }, settings);
    expect(changed && parse(changed).nodes.b.approve).toEqual(wanted);
  }
});
