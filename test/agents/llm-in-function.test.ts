import { startSimulator } from '@reweave/simulator';
import { expect, onTestFinished, test } from 'vitest';
import { createRuntime } from '../../apps/cli/src/library.ts';
import { outcomeOf } from '../../packages/runtime/src/actions/testing/bench.ts';
import { project } from '../../packages/runtime/src/files/testing/project.ts';

const KEY = 'sk-0123456789abcdefghij';
const USAGE = { input: 600, output: 400 };
const STEPS = `
export const ask = ({ llm, with: request }) => llm(request);
export async function many({ llm, with: { count } }) {
  const answers = [];
  for (let n = 0; n < count; n += 5)
    answers.push(...(await Promise.all([0, 1, 2, 3, 4].map((more) => llm({ prompt: 'n' + (n + more) })))));
  return answers;
}
export const twice = async ({ llm }) => [await llm({ prompt: 'First.' }), await llm({ prompt: 'Second.' })];
export const complaints = ({ llm, with: { requests } }) =>
  Promise.all(requests.map((request) => llm(request).catch(({ kind, message }) => kind + ' ' + message)));
export const hasty = ({ llm }) => Promise.race([llm({ prompt: 'Hang.' }), llm({ prompt: 'Quick.' })]);
export const judge = async ({ llm, output }) => ({ pass: (await llm({ prompt: 'Judge ' + output })) === 'Yes' });
`;
const call = (name: string): string => `./steps.mjs#${name}`;

async function open(script) {
  const simulator = await startSimulator({
    seed: 1,
    script: async (made) => ({ usage: USAGE, ...(await script(made)) }),
  });
  onTestFinished(() => simulator.close());
  const provider = (name) => ({ type: 'openai', baseUrl: simulator.baseUrl(name), apiKeyEnv: 'KEY', hedge: false });
  const price = { usdPerMillion: { input: 1, output: 1 } };
  const settings = {
    providers: { one: provider('one'), two: provider('two') },
    models: { 'one/m': price, 'two/m': price },
    fallback: ['one/m', 'two/m'],
    retry: { delay: '1ms' },
  };
  const { directory } = project({
    'reweave.yaml': settings,
    '.env': `KEY=${KEY}`,
    'workflows/steps.mjs': STEPS,
    'steps.mjs': STEPS,
  });
  const runtime = await createRuntime({ directory });
  onTestFinished(() => runtime.close());
  const run = async (a, head = {}) => {
    const view = await runtime.runs.wait(await runtime.runs.start({ ...head, nodes: { a } }));
    return { ...view, node: view.nodes[0], attempts: view.nodes[0].attempts };
  };
  return { runtime, run, settings, calls: simulator.calls };
}

test("a function's call fails over, is asked again until it fits, and is charged as attempts", async () => {
  const { run, calls } = await open(({ provider, prompt }) =>
    provider === 'one' && !prompt.includes('rejected')
      ? { fault: 'server-error' }
      : { json: { n: prompt.includes('rejected') ? 7 : 'seven' } },
  );
  const schema = { type: 'object', required: ['n'], properties: { n: { type: 'integer' } } };
  const prompt = '{% raw %}{{ input }}{% endraw %} {{ secrets.KEY }}';
  const done = await run({ call: call('ask'), with: { prompt, schema } });
  expect(done).toMatchObject({ status: 'COMPLETED', output: { a: { n: 7 } }, tokens: 2000, costUsd: 0.002 });
  expect(done.attempts).toMatchObject([
    { model: null, failure: null, finishedAt: expect.any(String) },
    { model: 'one/m', failure: { kind: 'SERVER_ERROR' } },
    { model: 'two/m', failure: { kind: 'INVALID_OUTPUT' }, costUsd: 0.001 },
    { model: 'one/m', failure: null, prompt: expect.stringMatching(/seven.*output\.n/s) },
  ]);
  expect(done.mutations).toMatchObject([{ strategy: 'MODEL_FAILOVER' }]);
  expect(calls[0].prompt).toMatch(/^\{\{ input \}\} \[redacted\]/);
});

test('a spent budget stops the calls, and the function runs again once it is raised', async () => {
  const { run, runtime, calls } = await open(({ prompt }) => ({ text: prompt }));
  const paused = await run({ call: call('twice'), idempotent: true }, { budget: { tokens: 1000 } });
  expect(paused).toMatchObject({ status: 'PAUSED', tokens: 1000 });
  expect(calls).toHaveLength(1);
  await runtime.escalations.resolve(paused.escalations[0].id, {
    by: 'ana',
    action: 'RAISE_BUDGET',
    budget: { tokens: 9000 },
  });
  expect(await runtime.runs.wait(paused.id)).toMatchObject({ output: { a: ['First.', 'Second.'] }, tokens: 3000 });
});

test("a model's refusal to work does not say that the function did nothing", async () => {
  const { settings } = await open(() => ({ fault: 'rate-limit', waitMs: 5000 }));
  const node = { call: call('ask'), with: { prompt: 'Go.', models: ['one/m'] } };
  const { failure } = await outcomeOf(node, { config: settings, env: { KEY }, files: { 'steps.mjs': STEPS } });
  expect(failure).toMatchObject({ kind: 'RATE_LIMIT', retryAfterMs: 5000 });
  expect(failure.didNothing).toBeUndefined();
});

test('a bad request is refused by name, before any call', async () => {
  const { run, calls } = await open(() => ({}));
  const refusals = [
    ['Hello', /mapping/],
    [{ promt: 'x' }, /Did you mean "prompt"/],
    [{ prompt: 'x', models: ['three/m'] }, /three/],
    [{ prompt: 'x', schema: { type: 'nope' } }, /schema/],
    [{ prompt: 'x', messages: [{ role: 'robot', content: '' }] }, /messages\[0\]\.role/],
    [{ prompt: 'x', files: [{ $file: 'a'.repeat(64), type: 'image/png', bytes: 1 }] }, /hold/],
  ];
  const { output } = await run({ call: call('complaints'), with: { requests: refusals.map(([request]) => request) } });
  expect(output.a).toEqual(
    refusals.map(([, words]) => expect.stringMatching(new RegExp(`^INVALID_REQUEST .*${words.source}`, 's'))),
  );
  expect(calls).toEqual([]);
});

test('a call that the function leaves behind is ended with it', async () => {
  const { run } = await open(({ prompt }) => (prompt === 'Hang.' ? { fault: 'hang' } : { text: 'Here.' }));
  const { output, attempts } = await run({ call: call('hasty') });
  expect(output).toEqual({ a: 'Here.' });
  expect(attempts.map(({ finishedAt }) => finishedAt)).toEqual(Array(3).fill(expect.any(String)));
});

test('a function that makes more calls than a node keeps is charged for all', async () => {
  const { run } = await open(({ prompt }) => ({ text: prompt }));
  const { output, tokens, node, attempts } = await run({ call: call('many'), with: { count: 105 } });
  expect([output.a[104], tokens, node.tokens]).toEqual(['n104', 105_000, 105_000]);
  expect(attempts[0]).toMatchObject({ number: 1, finishedAt: expect.any(String) });
});

test('a check can ask a model, and an option that is ignored is reported once', async () => {
  const { run } = await open(() => ({ text: 'Yes' }));
  const llm = { prompt: 'Go.', options: { one: { reasoningEfort: 'low' } } };
  const done = await run({ llm, each: [1, 2], check: { call: call('judge') } });
  expect(done.nodes.at(-1).attempts.map(({ purpose }) => purpose)).toEqual(['ACTION', 'CHECK']);
  expect(done.warnings).toMatchObject([{ kind: 'OPTION_IGNORED', message: expect.stringContaining('reasoningEfort') }]);
});
