import { describe, expect, test } from 'vitest';
import { project, refusal } from '../files/testing/project.ts';
import { parseBudget, parseWorkflow } from './index.ts';

const CLEAN = 'nodes:\n  greet:\n    run: [echo, "héllo 世界"]\n';
const LOCAL =
  'providers: { local: { baseUrl: "http://127.0.0.1:9" }, keyed: { baseUrl: "http://127.0.0.1:9", apiKeyEnv: MY_KEY } }\n';

describe('a workflow file', () => {
  test('gets its defaults, and is plain JSON', async () => {
    const { directory, load } = project();
    const workflow = await load(CLEAN, 'My Flow.YML');
    expect(workflow).toStrictEqual({
      ...{ name: 'My Flow', directory, budget: {}, concurrency: 32, repair: 'auto', onCrash: 'resume', skills: [] },
      escalation: { timeoutMs: 86_400_000, onTimeout: 'fail' },
      nodes: [{ id: 'greet', needs: [], method: { action: { type: 'run', command: ['echo', 'héllo 世界'] } } }],
      policy: {
        ...{ models: [], fallback: [], reviewers: [], planner: [], maxNodes: 50_000, maxBytes: 2 ** 27 },
        retry: { delayMs: 1000, maxDelayMs: 30_000, maxWaitMs: 600_000 },
      },
    });
  });

  test.each(
    Object.entries({
      'a byte-order mark and CRLF': `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`,
      'CR alone': CLEAN.replaceAll('\n', '\r'),
      'markers and comments': `# Mine\n---\n${CLEAN}\n---\n`,
      'JSON with tabs': JSON.stringify({ nodes: { greet: { run: ['echo', 'héllo 世界'] } } }, null, '\t'),
      'closing brackets under their keys':
        'nodes: {\n  greet: {\n    run: [\n      echo,\n      héllo 世界,\n    ]\n  }\n}',
      'a closing bracket in a block': 'nodes:\n  greet:\n    run: [\n      echo, héllo 世界\n    ]\n',
      'tabs between values': 'nodes:\n  greet:\n    run:\t\t[echo,\théllo 世界]\t# aligned\n',
      'blank fields': `skills:\n${CLEAN}    needs:\n    with:\n`,
      'a merge key': 'x-base: &base { run: [echo, héllo 世界] }\nnodes:\n  greet:\n    <<: *base\n',
      'a field over a merge key':
        'x-base: &base { run: [ls] }\nnodes:\n  greet: { run: [echo, héllo 世界], <<: [*base] }\n',
    }),
  )('reads the same with %s', async (_, content) => {
    const { load } = project();
    expect(await load(content)).toEqual(await load(CLEAN));
  });

  test('keeps numbers as typed where text is wanted, and digits that a number would lose', async () => {
    const { nodes } = await project().load(`nodes:
  007: { run: [echo, 1.10, 007, 1e3, 0x1F, True, 2024-01-02, no], env: { V: 1.0 } }
  1.10: { needs: 007, run: true, with: { a: 1.10, zip: 01234, id: 12345678901234567890, phone: +4930, ok: True } }`);
    expect(nodes.map(({ id }) => id)).toEqual(['007', '1.10']);
    expect(nodes[0].method.action.command).toEqual(['echo', '1.10', '007', '1e3', '0x1F', 'True', '2024-01-02', 'no']);
    expect(nodes[0].env).toEqual({ V: '1.0' });
    expect(nodes[1].needs).toEqual(['007']);
    expect(nodes[1].with).toEqual({ a: 1.1, zip: '01234', id: 12345678901234567890n, phone: '+4930', ok: true });
  });

  test('takes fixed words in any letter case', async () => {
    const workflow = await project().load(`repair: OFF\nonCrash: Abort\nbudget: { time: 1.5h }\nnodes:
  a: { http: { url: "http://127.0.0.1:9", method: get }, commitment: Committed, approve: Yes, optional: TRUE, default: null }`);
    expect(workflow).toMatchObject({ repair: 'off', onCrash: 'abort', budget: { timeMs: 5_400_000 } });
    expect(workflow.nodes[0]).toMatchObject({ commitment: 'committed', approve: {}, optional: true, default: null });
    expect(workflow.nodes[0].method).toMatchObject({ idempotent: true, action: { method: 'GET' } });
  });

  test('takes ids in other scripts, and the names of the members of Object', async () => {
    const { nodes } = await project().load(`nodes:
  __proto__: { run: [ls] }
  要約: { needs: [__proto__, __proto__], run: [ls] }
  constructor: { needs: 要約, run: [echo, "{{ needs.要約 }}"] }`);
    expect(nodes.map(({ id, needs }) => [id, ...needs])).toEqual([
      ['__proto__'],
      ['要約', '__proto__'],
      ['constructor', '要約'],
    ]);
  });

  test("lays a node's side effects over its skill's", async () => {
    const { at, load } = project({ 'a #1.mjs': '' });
    const { nodes, skills } = await load(`skills:
  s: { call: "./a #1.mjs#f", with: { x: "{{ needs.any }}" }, timeout: 1s, idempotent: true, topics: db }
nodes:
  a: { skill: s, idempotent: false, snapshot: repo, undo: { named: refund }, split: x }`);
    const method = {
      action: { type: 'call', module: './a #1.mjs', name: 'f' },
      skill: 's',
      with: { x: '{{ needs.any }}' },
      timeoutMs: 1000,
    };
    expect(skills).toEqual([{ name: 's', topics: ['db'], method: { ...method, idempotent: true } }]);
    expect(nodes[0].method).toEqual({
      ...method,
      idempotent: false,
      snapshot: at('repo'),
      undo: { type: 'named', name: 'refund' },
    });
  });

  test('lets a template ask whether a repair has added a need', async () => {
    const prompt = '{% if needs.b %}{{ needs.b.rows }}{% endif %}';
    const { nodes } = await project().load({ nodes: { a: { run: ['echo', prompt] }, b: { needs: 'a', run: ['ls'] } } });
    expect(nodes[0].needs).toEqual([]);
  });

  test.each([
    ['a chain', (i) => (i === 0 ? [] : [`n${i - 1}`])],
    ['a fan-in', (i) => (i === 0 ? Array.from({ length: 19_999 }, (_, j) => `n${j + 1}`) : [])],
  ])('may be %s of 20,000 nodes', async (_, needsOf) => {
    const lines = Array.from({ length: 20_000 }, (_, i) => `  n${i}: { needs: [${needsOf(i)}], run: [ls] }`);
    const { nodes } = await project().load(`nodes:\n${lines.join('\n')}`);
    expect(nodes.flatMap(({ needs }) => needs)).toHaveLength(19_999);
  });
});

describe('the policy', () => {
  const asking = (models, rest) => ({ ...rest, nodes: { a: { llm: { prompt: 'Hi', models } } } });

  test('holds every model that is named, and no reviewers but those named outright', async () => {
    const { load } = project({
      'reweave.yaml': `${LOCAL}fallback: local/f\nplanner: local/p\nmodels: { local/x: { family: y, tier: 3 } }`,
    });
    const { policy } = await load(asking(['local/a']));
    expect(policy.models.map(({ id }) => id)).toEqual(['local/a', 'local/p', 'local/f', 'local/x']);
    expect(policy.models[3]).toEqual({ id: 'local/x', family: 'y', tier: 3 });
    expect(policy).toMatchObject({ fallback: ['local/f'], reviewers: [], planner: ['local/p'] });
  });

  test('has a priced default chain of the providers whose key is set, but only if a node needs one', async () => {
    const keys = ['ANTHROPIC', 'OPENAI', 'GEMINI', 'DEEPSEEK', 'GROQ'].map((name) => [`${name}_API_KEY`, 'k']);
    const { load } = project({}, Object.fromEntries(keys));
    expect((await load(asking(undefined, { budget: { usd: 1 } }))).policy.fallback).toHaveLength(5);
    expect((await load(asking(['openai/gpt-6.1-sol']))).policy.fallback).toEqual([]);
    const { nodes } = await project({}, { OPENAI_API_KEY: 'k' }).load(asking());
    expect(nodes[0].method.action.models).toEqual(['openai/gpt-6.1-sol']);
  });

  test('needs one key in a chain', async () => {
    const { load } = project({ 'reweave.yaml': LOCAL });
    expect((await load(asking(['keyed/m', 'local/m']))).policy.models).toHaveLength(2);
    expect(await refusal(load(asking(['keyed/m', 'openai/gpt-6.1-sol'])))).toMatch(
      /Set MY_KEY or OPENAI_API_KEY in the environment/,
    );
  });

  test('refuses a chain of retired models, unless the settings vouch for one', async () => {
    const { load, write } = project({}, { OPENAI_API_KEY: 'k' });
    expect(await refusal(load(asking(['openai/gpt-5'])))).toMatch(/openai\/gpt-5 is retired/);
    expect((await load(asking(['openai/gpt-5', 'openai/gpt-6.1-terra']))).policy.models).toHaveLength(2);
    write('reweave.yaml', 'models: { openai/gpt-5: {} }');
    expect((await load(asking(['openai/gpt-5']))).policy.models).toHaveLength(1);
  });

  test("refuses a vendor's model that is neither known nor declared", async () => {
    const { load, write } = project({}, { OPENAI_API_KEY: 'k' });
    expect(await refusal(load(asking(['openai/gtp-5'])))).toMatch(/Unknown model "openai\/gtp-5"/);
    write('reweave.yaml', 'models: { openai/gtp-5: {} }');
    expect((await load(asking(['openai/gtp-5']))).policy.models).toHaveLength(1);
  });

  test('under a usd budget holds no model without a price', async () => {
    const { load } = project({
      'reweave.yaml': `${LOCAL}models: { local/free: { usdPerMillion: { input: 0, output: 0 } }, local/m: {} }`,
    });
    expect(await refusal(load(asking(['local/m'], { budget: { usd: 1 } })))).toMatch(
      /budget.usd: .* price of local\/m/,
    );
    expect((await load(asking(['local/free'], { budget: { usd: 1 } }))).policy.models).toMatchObject([
      { id: 'local/free' },
    ]);
  });
});

test('an object is read like a file', async () => {
  const { directory, settings, load } = project();
  const parse = async (definition) => parseWorkflow(definition, { name: 'flow', directory }, await settings());
  expect(await parse({ nodes: { greet: { run: ['echo', 'héllo 世界'], timeout: undefined } } })).toEqual(
    await load(CLEAN),
  );
  expect(await refusal(parse({ nodes: { a: { run: 'ls', with: { f() {} } } } }))).toMatch(
    /^flow: nodes.a.with: .*JSON cannot/,
  );
});

test('a budget is read by itself', () => {
  expect(parseBudget({ usd: 2, time: '15m' })).toStrictEqual({ usd: 2, timeMs: 900_000 });
  expect(() => parseBudget({ usd: -1 })).toThrow(/usd: Expected a number of 0 or more/);
});
