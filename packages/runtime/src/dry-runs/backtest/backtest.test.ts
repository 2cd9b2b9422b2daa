import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { startSimulator } from '../../../../simulator/src/index.ts';
import { effect, FAILING, pure, STEPS, shop, undoable } from '../../redo/testing/shop.ts';
import { backtest, estimateBacktest } from '../index.ts';

async function tried({ runtime, load }, request = {}) {
  return backtest(runtime, { workflow: await load(), last: 10, ...request }, { signal: new AbortController().signal });
}

async function service() {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(`${request.method} ${request.url}`);
    response.end('fine');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, seen };
}

async function simulated(script) {
  const simulator = await startSimulator({ script });
  onTestFinished(() => simulator.close());
  const providers = { main: { type: 'openai-compatible', baseUrl: simulator.baseUrl('main') } };
  const models = { 'main/one': { usdPerMillion: { input: 1000, output: 1000 } } };
  return { simulator, config: { providers, models, fallback: ['main/one'] } };
}

test('it runs what has changed, compares what writes, and stores nothing', async () => {
  const { url, seen } = await service();
  const flow = (cap, more = {}) => ({
    nodes: {
      fee: pure(`{{ input.n | at_most: ${cap} }}`),
      terms: { needs: 'fee', http: { url: `${url}/terms` } },
      bill: { needs: ['fee', 'terms'], http: { url, body: { fee: '{{ needs.fee }}' } } },
      book: undoable('{{ needs.fee }}', { needs: 'fee', idempotent: true, ...more }),
    },
  });
  const project = await shop(flow(10));
  for (const n of [1, 8]) await project.run({ n });
  const events = await project.runtime.store.db.event.count();
  project.news();
  seen.length = 0;
  expect(await tried(project)).toMatchObject({ runs: 2, same: 2, estimate: { programs: [] } });

  project.define(flow(5));
  const report = await tried(project);
  expect(report).toMatchObject({
    runs: 2,
    same: 1,
    changed: 1,
    failed: 0,
    estimate: { programs: ['./steps.mjs#give'] },
  });
  expect(report.results[0].differences.find(({ nodeId }) => nodeId === 'bill')).toMatchObject({
    kind: 'ACTION',
    before: { http: { body: { fee: 8 } } },
    after: { http: { body: { fee: 5 } } },
  });
  expect(project.news()).toEqual(['do fee 5']);

  project.define(flow(10, { if: 'input.n < 5' }));
  expect((await tried(project, { last: 1 })).results[0].differences).toContainEqual(
    expect.objectContaining({ kind: 'ACTION', nodeId: 'book', after: null }),
  );
  project.define({ nodes: { ...flow(10).nodes, tell: effect('new', { approve: true }) } });
  expect(await tried(project)).toMatchObject({ changed: 2, failed: 0 });
  project.define({ nodes: { ...flow(10).nodes, fee: FAILING } });
  expect((await tried(project)).results[0]).toMatchObject({
    outcome: 'FAILED',
    failure: expect.stringMatching(/shop is shut/),
  });
  expect([project.news(), seen, await project.runtime.store.db.event.count()]).toEqual([[], [], events]);
});

test('an edited module is a change, and what a person supplied is the right answer', async () => {
  const project = await shop({ nodes: { name: FAILING, done: { needs: 'name', value: 'done' } } });
  await project.decide(await project.run(), { action: 'PROVIDE_OUTPUT', output: 'Ada' });
  expect(await tried(project)).toMatchObject({ same: 1 });
  const mend = (name) => project.write('workflows/steps.mjs', STEPS.replace(/throw .*shut'\);/, `return '${name}';`));
  mend('Grace');
  expect((await tried(project)).results[0]).toMatchObject({
    outcome: 'CHANGED',
    differences: [{ kind: 'SUPPLIED_OUTPUT', before: 'Ada', after: 'Grace' }],
  });
});

test('it estimates what the models will cost, and keeps to its budget', async () => {
  const { simulator, config } = await simulated(({ prompt }) => (prompt.includes('kindly') ? 'Yes please' : 'Yes'));
  const flow = (prompt) => ({
    nodes: { same: { llm: { prompt: 'Hello' } }, ask: { llm: { prompt: `${prompt}.${' Is it so?'.repeat(50)}` } } },
  });
  const project = await shop(flow('Answer'), { config });
  for (const n of [1, 2, 3]) await project.run({ n });
  project.define(flow('Answer kindly'));
  const before = simulator.calls.length;
  const { costUsd } = await estimateBacktest(project.runtime, { workflow: await project.load(), last: 10 });
  expect(await tried(project, { budgetUsd: costUsd / 4 })).toMatchObject({ runs: 0, notRun: 3, costUsd: 0 });
  expect(simulator.calls.length).toBe(before);
  const whole = await tried(project);
  expect([whole.changed, simulator.calls.length - before]).toEqual([3, 3]);
  const part = await tried(project, { budgetUsd: whole.costUsd * 0.9 });
  expect([part.runs > 0, part.runs + part.notRun, part.costUsd <= whole.costUsd * 0.9]).toEqual([true, 3, true]);
});

test("an agent's tool calls that write are compared, and not carried out", async () => {
  const script = ({ prompt, turns }) =>
    turns === 0
      ? {
          calls: [
            { name: 'look', arguments: {} },
            { name: 'refund', arguments: { value: prompt.includes('double') ? 20 : 10 } },
          ],
        }
      : 'Refunded';
  const { config } = await simulated(script);
  const give = { call: './steps.mjs#give', input: { type: 'object' } };
  const skills = {
    look: { ...give, description: 'Look.', idempotent: true },
    refund: { ...give, description: 'Refund.' },
  };
  const flow = (prompt) => ({ skills, nodes: { agent: { llm: { prompt, tools: ['look', 'refund'] } } } });
  const project = await shop(flow('Refund it'), { config });
  await project.run();
  expect(project.news()).toContain('do agent[1]/refund 10');
  expect(await tried(project)).toMatchObject({ same: 1, costUsd: 0 });
  project.define(flow('Please refund it'));
  expect(await tried(project)).toMatchObject({ same: 1 });
  project.define(flow('Refund double'));
  expect((await tried(project)).results[0]).toMatchObject({
    outcome: 'CHANGED',
    differences: [
      { kind: 'ACTION', nodeId: 'agent[1]/refund', before: { with: { value: 10 } }, after: { with: { value: 20 } } },
    ],
  });
  expect(project.news().filter((line) => line.includes('refund'))).toEqual([]);
});

test('of the tools of an MCP server, only one that is read-only is called', async () => {
  const run = [process.execPath, `${import.meta.dirname}/../../../../../test/agents/mcp-server.mjs`];
  const project = await shop({}, { config: { mcp: { shop: { run } } } });
  const flow = (name) => {
    project.write(`${name}/died`, '');
    const call = (tool) => ({ mcp: `shop/${tool}`, with: { folder: project.at(name) }, idempotent: true });
    return { nodes: { look: call('look'), pay: call('pay') } };
  };
  project.define(flow('old'));
  await project.run();
  project.define(flow('new'));
  expect((await tried(project)).results[0].differences).toMatchObject([{ kind: 'ACTION', nodeId: 'pay' }]);
  expect(readFileSync(project.at('new/calls'), 'utf8')).toBe('look\n');
});
