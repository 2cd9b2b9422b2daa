import { readFileSync } from 'node:fs';
import { startSimulator } from '@reweave/simulator';
import { expect, onTestFinished, test } from 'vitest';
import { createRuntime } from '../apps/cli/src/library.ts';
import { listen } from '../packages/runtime/src/actions/testing/bench.ts';
import { project } from '../packages/runtime/src/files/testing/project.ts';

async function open(directory) {
  const runtime = await createRuntime({ directory });
  onTestFinished(() => runtime.close());
  return runtime;
}

const paying = (requests) => ({
  skills: { pay: { run: 'echo paid >> log', undo: { run: 'echo refunded >> log' }, rate: { requests } } },
  nodes: { pay: { skill: 'pay' } },
});

test('a step that waits for its rate has done nothing, through a restart and a cancel', async () => {
  const { directory } = project({});
  const first = await open(directory);
  expect((await first.runs.wait(await first.runs.start(paying('1 per day')))).status).toBe('COMPLETED');
  const id = await first.runs.start(paying('1/d'));
  await first.close();

  const { runs, recovery } = await open(directory);
  await recovery.bootstrap();
  await expect.poll(async () => (await runs.get(id)).nodes).toMatchObject([{ status: 'WAITING', attempts: [] }]);
  await runs.cancel(id, { by: 'test' });
  expect(await runs.wait(id)).toMatchObject({ status: 'CANCELLED', escalations: [], standing: [] });
  expect(readFileSync(`${directory}/log`, 'utf8')).toBe('paid\n');
});

test('a write that waits for a learned pace has done nothing, and still waits in the next process', async () => {
  let count = 0;
  const { url } = await listen((response) => response.writeHead(++count > 4 ? 429 : 200, { 'retry-after': 70 }).end());
  const flow = { nodes: { pay: { http: { url, method: 'POST' }, undo: { http: { url } } } } };
  const { directory } = project({});
  const first = await open(directory);
  for (let run = 0; run < 4; run += 1) await first.runs.wait(await first.runs.start(flow));
  const refused = await first.runs.start(flow);
  const waiting = (attempts) => [{ status: 'WAITING', attempts }];
  await expect
    .poll(async () => (await first.runs.get(refused)).nodes)
    .toMatchObject(waiting([{ failure: { kind: 'RATE_LIMIT' } }]));
  await first.close();

  const { runs, recovery } = await open(directory);
  await recovery.bootstrap();
  const later = await runs.start(flow);
  await expect.poll(async () => (await runs.get(later)).nodes).toMatchObject(waiting([]));
  await expect.poll(async () => (await runs.get(refused)).nodes).toMatchObject([{ status: 'WAITING' }]);
  for (const id of [refused, later]) {
    await runs.cancel(id, { by: 'test' });
    expect(await runs.wait(id)).toMatchObject({ status: 'CANCELLED', escalations: [], standing: [], mutations: [] });
  }
  expect(count).toBe(5);
});

test.each(['10', '0/s', '0.5/s', '10/0s', '/s', '10/fortnight'])('the rate %s is refused', async (requests) => {
  const { runs } = await open(project({}).directory);
  await expect(runs.start(paying(requests))).rejects.toThrow(/rate\.requests/);
});

test.each([{ requests: '1/d' }, { tokens: '1,000/d' }])("a provider's rate of %o holds a call back", async (rate) => {
  let calls = 0;
  const script = () => ({ text: `Answer ${++calls}`, usage: { input: 600, output: 400 } });
  const simulator = await startSimulator({ seed: 1, script });
  onTestFinished(() => simulator.close());
  const providers = { one: { type: 'openai-compatible', baseUrl: simulator.baseUrl('one'), rate } };
  const { runs } = await open(project({ 'reweave.yaml': { providers, fallback: ['one/m'] } }).directory);
  const ask = async (rest) =>
    runs.wait(await runs.start({ repair: 'off', nodes: { ask: { llm: { prompt: 'Hello?' }, ...rest } } }));

  expect((await ask({})).output).toEqual({ ask: 'Answer 1' });
  const held = await ask({ timeout: '300ms', retry: { tries: 1, for: '0s' } });
  expect([held.nodes[0].attempts[0].failure.kind, calls]).toEqual(['TIMEOUT', 1]);
});

test('a skill that is an agent waits for its rate to start, and its turns do not', async () => {
  const script = ({ turns }) => (turns === 0 ? { calls: [{ name: 'look', arguments: {} }] } : 'Done');
  const simulator = await startSimulator({ script });
  onTestFinished(() => simulator.close());
  const providers = { one: { type: 'openai-compatible', baseUrl: simulator.baseUrl('one') } };
  const { runs } = await open(project({ 'reweave.yaml': { providers, fallback: ['one/m'] } }).directory);
  const agent = { llm: { prompt: 'Look.', tools: ['look'] }, rate: { requests: '1/d' } };
  const flow = { skills: { look: { run: ['true'] }, agent }, nodes: { ask: { skill: 'agent' } } };
  expect((await runs.wait(await runs.start(flow))).output).toEqual({ ask: 'Done' });
  const id = await runs.start(flow);
  await expect.poll(async () => (await runs.get(id)).nodes).toMatchObject([{ status: 'WAITING', attempts: [] }]);
  await runs.cancel(id, { by: 'test' });
  expect((await runs.wait(id)).status).toBe('CANCELLED');
});
