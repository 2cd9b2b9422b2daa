import { ReweaveError } from '@reweave/engine';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { project, refusal } from '../files/testing/project.ts';
import { loadWorkflow, parseWorkflow } from './index.ts';

const node = (fields) => `nodes:\n  fetch: { run: [ls] }\n  use: { ${fields} }\n`;
const template = (text, rest = '') => node(`run: [echo, ${JSON.stringify(text)}], ${rest}`);
const bomb = Array.from({ length: 12 }, (_, i) => `x-${i + 1}: &l${i + 1} [${Array(9).fill(`*l${i}`)}]`).join('\n');

describe('a mistake in a node is named with its line', () => {
  test.each([
    [
      node('run: [ls], idempotant: true'),
      'nodes.use.idempotant: Unknown field "idempotant". Did you mean "idempotent"?',
    ],
    [template('{{ vars.nope }}'), 'There is no vars.nope in this file or in the settings.'],
    [node('Run: [ls]'), 'Did you mean "run"?'],
    [node('run: [ls], needs: [fecth]'), 'Unknown node "fecth". Did you mean "fetch"?'],
    [node('run: [ls], needs: "a, b"'), 'Put several needs in brackets'],
    [node('run: [ls], needs: use'), 'cycle: use → use.'],
    [node('run: [ls], run: [ls]'), '"run" is defined twice'],
    [node(''), 'This needs an action'],
    [node('run: [ls], worker: q'), 'this has run and worker'],
    [node('skill: nope'), 'Unknown skill "nope"'],
    [node('run: [ls], alternatives: nope'), 'Unknown skill "nope"'],
    [node('run: []'), 'starts with the program'],
    [node('run: [ls, ~]'), 'nodes.use.run.1: Expected text, not null'],
    [node('run: "echo {{ input.a }}"'), 'runs in the shell'],
    [node('run: [ls], undo: { run: "rm {{ output }}" }'), 'runs in the shell'],
    [node('run: [ls], check: { named: a }'), 'Unknown field "named"'],
    [node('run: [echo, {{ input.a }}]'), 'put it in quotes'],
    [node('run: [ls, *.txt]'), 'needs quotes'],
    [node('run: [test, !f a]'), 'needs quotes'],
    [node('call: ./step.mjs#f'), 'There is no module "./step.mjs"'],
    [node('llm: { prompt: a, models: opnai/x }'), 'Unknown provider "opnai". Did you mean "openai"?'],
    [node('http: { url: example.com }'), 'starts with http://'],
    [node('http: { url: "http://a", method: GET, body: 1 }'), 'A GET request has no body'],
    [node('http: { url: "http://a", headers: { a b: 1 } }'), 'cannot be the name of a header'],
    [node('run: [ls], timeout: 30'), '"30" is not a duration'],
    [node('run: [ls], approve: maybe'), 'Expected true or false'],
    [node('run: [ls], minScores: { a: 80 }'), 'from 0 to 1'],
    [node('run: [ls], schema: { type: strng }'), 'not a valid JSON Schema: schema.type must be'],
    [node('run: [ls], schema: { requird: [a] }'), 'Did you mean "required"?'],
    [node('run: [ls], schema: { $ref: other.json }'), "can't resolve reference"],
    [node('run: [ls], with: { items: [] }, split: item'), 'Did you mean "items"?'],
    [node('run: [ls], merge: { run: [cat] }'), 'Add split'],
    [node(`run: [ls], with: { a: ${'['.repeat(101)}${']'.repeat(101)} }`), 'limits.nesting'],
    [node('worker: q, with: { a: "{{ secrets.PATH }}" }'), 'may hold no secret'],
    [node('run: [ls], check: { worker: q }, with: { a: "{{ secrets.PATH }}" }'), 'may hold no secret'],
    [template('{{ inptu.a }}'), 'Unknown name "inptu" in a template. Did you mean "input"?'],
    [template('{{ fetch }}'), 'Did you mean needs.fetch?'],
    [template('{{ output }}'), 'Unknown name "output"'],
    [template('{{ needs.fetch }}'), 'add "fetch" to this node\'s needs'],
    [template('{% for x in needs["fetsh"] %}{{ x }}{% endfor %}'), 'Did you mean "fetch"?'],
    [template('{% if needs.fetsh %}{% endif %}'), 'Did you mean "fetch"?'],
    [template('{{ with.txt }}', 'with: { text: a }'), 'Did you mean "text"?'],
    [template('{{ input | upcas }}'), 'Unknown filter "upcas". Did you mean "upcase"?'],
    [template('{% include "a.txt" %}'), 'Unknown tag "include"'],
    [template('{{ input'), 'The template is not valid'],
    [template('{{ secrets }}'), 'names each secret'],
    [template('{{ secrets[input.name] }}'), 'names each secret'],
    [template('{{ secrets.UNSET }}'), 'The secret UNSET is not set'],
  ])('case %#', async (content, cause) => {
    const message = await refusal(project().load(content));
    expect(message).toMatch(/^flow\.yaml:3: /);
    expect(message).toContain(cause);
  });
});

describe('a mistake in a file', () => {
  test.each([
    ['', /^flow.yaml:1: The file is empty/],
    ['name: a\nrepair:\u00a0off\nnodes:', /no-break/],
    ['nodes:\n  a:\n    run: [ls]\n    with:\n      to:\n        name:\u00a0Zoe', /^flow.yaml:6: .*no-break/],
    ['nodes:\n\u00a0\u00a0a: 1', /Unknown field "\\u00a0\\u00a0a"/],
    ['```yaml\nnodes:\n```', /Remove the lines with/],
    ['# only this', /The file is empty/],
    ['name: a', /at least one node/],
    ['nodes:\n  - run: [ls]', /^flow.yaml:1: nodes: Expected a mapping/],
    ['nodes:\n\ta: 1', /^flow.yaml:2: .*tab/],
    ['nodes:\n  a:\n    run: echo a: b', /^flow.yaml:3: .*in quotes/],
    ['nodes:\n  a:\n    run: [ls\n  b: 1', /^flow.yaml:4: .*not closed/],
    ['nodes:\n  "a:b": { run: [ls] }', /^flow.yaml:2: .*cannot be a name/],
    [`${node('run: [ls]')}---\nnodes: {}`, /^flow.yaml:5: A second YAML document/],
    [`version: 2\n${node('run: [ls]')}`, /reads version 1/],
    [`output: "{{ needs.us }}"\n${node('run: [ls]')}`, /^flow.yaml:1: output: .*Did you mean "use"/],
    ['nodes:\n  a.b: { run: [ls] }\n  c: { needs: a.b, run: [ls, "{{ needs.a.b }}"] }', /Write needs\["a.b"\]/],
    [
      'nodes:\n  a: { needs: b, run: x }\n  b: { needs: c, run: x }\n  c: { needs: a, run: x }',
      /cycle: a → b → c → a\./,
    ],
    [`x-0: &l0 [x]\n${bomb}\n${node('run: [ls], with: { a: *l12 }')}`, /aliases expanded, the file is over the limit/],
    ['x-a: &a [*a]', /has no anchor before it/],
    ['['.repeat(100_000), /nested past the limit/],
    [Buffer.from('nodes: é', 'latin1'), /^flow.yaml: the file is not UTF-8/],
    [Buffer.from('\uFEFFnodes:', 'utf16le'), /not UTF-8/],
    [Buffer.from('nodes:', 'utf16le'), /not UTF-8/],
  ])('is named: %#', async (content, message) => {
    expect(await refusal(project().load(content))).toMatch(message);
  });

  test('hides no other, up to a bound', async () => {
    const { load } = project();
    const several = await refusal(
      load('budgt: 1\nnodes:\n  a: { needs: x, run: [ls] }\n  b:\n    run: [ls]\n    pivt: true'),
    );
    expect(several.split('\n').map((line) => line.split(': ')[0])).toEqual([
      'flow.yaml:1',
      'flow.yaml:3',
      'flow.yaml:6',
    ]);
    const many = await refusal(
      load(`nodes:\n${Array.from({ length: 100 }, (_, i) => `  n${i}: { needs: m${i}, run: x }\n`).join('')}`),
    );
    expect(many.split('\n').slice(20)).toEqual(['…and 80 more.']);
  });

  test.each([
    ['nodes: 1', /2 nodes are over the limit of 1 \(the setting limits.nodes\)/],
    ['workflowBytes: 10', /over the limit of 10 bytes \(the setting limits.workflowBytes\)/],
  ])('is past the limit %s', async (limit, message) => {
    const loading = project({ 'reweave.yaml': `limits: { ${limit} }` }).load(node('run: [ls]'));
    await expect(loading).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED', message: expect.stringMatching(message) });
  });
});

describe('whatever is thrown at the reader', () => {
  const SAMPLE = `input: { type: object }
skills:
  s: &s { run: [cat, 1.10], topics: [a] }
nodes:
  a: { <<: { skill: s }, timeout: 30s, schema: { type: array } }
  b:
    needs: [a]
    http: { url: "http://a/{{ needs.a | first }}", headers: { k: v } }
    with:
      text: |
        {% for x in needs.a %}{{ x }}{% endfor %}
`;
  const loadsOrRefuses = (loading) =>
    loading.then(
      (workflow) => {
        expect(JSON.parse(JSON.stringify(workflow))).toStrictEqual(workflow);
      },
      (error) => {
        if (!(error instanceof ReweaveError)) throw error;
        expect(error.message).toMatch(/^.*flow(\.yaml:\d+)?: /);
      },
    );

  test('a damaged file loads, or is refused with a line', async () => {
    const { settings, write } = project();
    const known = await settings();
    const sign = fc.constantFrom(...'{}[]:,&*!|>#%"\'\n\t -?\0é', '{{', '{%', '<<: ', '*s', '---\n', '');
    const edits = fc.array(fc.tuple(fc.nat(SAMPLE.length), fc.nat(8), sign), { minLength: 1, maxLength: 4 });
    const damage = (text, [at, length, put]) => text.slice(0, at) + put + text.slice(at + length);
    expect((await loadWorkflow(write('flow.yaml', SAMPLE), known)).nodes).toHaveLength(2);
    await fc.assert(
      fc.asyncProperty(edits, (all) =>
        loadsOrRefuses(loadWorkflow(write('flow.yaml', all.reduce(damage, SAMPLE)), known)),
      ),
      { seed: 1, numRuns: 1000 },
    );
  });

  test('any value in any field loads, or is refused', async () => {
    const { settings, directory } = project();
    const known = await settings();
    const names =
      'needs skill llm run http call worker with env schema check minScores split merge default undo snapshot timeout';
    const fields = fc.dictionary(fc.constantFrom(...names.split(' ')), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 2 });
    await fc.assert(
      fc.asyncProperty(fields, fc.boolean(), (some, runs) => {
        const definition = JSON.parse(JSON.stringify({ nodes: { a: { run: runs ? 'ls' : undefined, ...some } } }));
        return loadsOrRefuses(parseWorkflow(definition, { name: 'flow', directory }, known));
      }),
      { seed: 2, numRuns: 1000 },
    );
  });
});

describe('a # after a bare value', () => {
  const load = (lines) => project().load(`nodes:\n  a:\n    ${lines.replaceAll('\n', '\n    ')}\n`);

  test.each([
    'description: Summarise ticket #{{ input.id }}\nrun: ls',
    'description: Count the # of faults in {{ input.log }}\nrun: ls',
    'run: git commit -m "fix # 12"',
    'with: \n  channel: #general\nrun: ls',
    'with: \n  type: bug #12\nrun: ls',
    'run:\n  - echo\n  - #general',
  ])('is refused in %j', async (lines) => {
    expect(await refusal(load(lines))).toMatch(/^flow.yaml:\d: YAML takes " #" for the start of a comment/m);
  });

  test.each([
    'run: echo hello # was {{ input.name }}',
    'run: echo hello\ntimeout: 5s #for now',
    'run: echo hello\nwith: #arguments\n  n: 3 #three\n  url: http://a/#b\n  s: "a #b" #quoted',
  ])('is a comment in %j', async (lines) => {
    expect((await load(lines)).nodes[0].method.action.command).toBe('echo hello');
  });
});

describe('vars', () => {
  test("are the file's, with the settings' over them, and a title reads them", async () => {
    const { load } = project({ 'reweave.yaml': 'vars: { a: settings, b: }' });
    const title = '{{ vars.b }} {{ input.id }}';
    const workflow = await load({ title, vars: { a: 'file', b: 1 }, nodes: { a: { run: 'ls' } } });
    expect(workflow).toMatchObject({ title, vars: { a: 'settings', b: 1 } });
  });

  test.each([
    [{ vars: { key: '{{ secrets.KEY }}' } }, /Vars are plain values/],
    [{ title: '{{ secrets.KEY }}' }, /Unknown name "secrets"/],
  ])('and titles hold no secret: %j', async (head, message) => {
    const { load } = project({}, { KEY: 'long enough' });
    expect(await refusal(load({ ...head, nodes: { a: { run: 'ls' } } }))).toMatch(message);
  });
});
