import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { startSimulator } from '@reweave/simulator';
import { expect, onTestFinished, test } from 'vitest';
import { Project, scratchProject } from '../support/index.ts';
import { expectRefusal } from './steps.ts';

const ASK = 'workflows/ask.yaml';

/** A simulated Ollama that holds these models, newest first, and answers with the name of the one that it was asked for. */
async function simulatedOllama(models: Record<string, string[]>) {
  const server = createServer(async (request, response) => {
    const { model } = request.method === 'POST' ? await json(request) : {};
    const replies = {
      '/api/tags': { models: Object.keys(models).map((name) => ({ name })) },
      '/api/show': { capabilities: models[model] },
      '/v1/chat/completions': { choices: [{ index: 0, message: { content: model }, finish_reason: 'stop' }] },
    };
    response.end(JSON.stringify(replies[request.url]));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const project = new Project();
  onTestFinished(() => project.close());
  project.env.OLLAMA_HOST = `127.0.0.1:${server.address().port}`;
  await project.exec('init');
  return project;
}

test("a new project with no key gets Ollama's newest local chat model, for nothing", async () => {
  const held = { embedder: ['embedding'], 'big:cloud': ['completion'], 'chat:1b': ['completion'], old: ['completion'] };
  const project = await simulatedOllama(held);
  expect((await project.json('run', ASK)).value).toMatchObject({ output: 'chat:1b', costUsd: 0, costKnown: true });
});

test('with no key and no model in Ollama, `run` says what to do and `check` only notes it', async () => {
  const project = await simulatedOllama({});
  expectRefusal(await project.exec('run', ASK), /ANTHROPIC_API_KEY/, /ollama pull/);
  const keyed = project.workflow('keyed', {
    nodes: { a: { llm: { models: ['openai/gpt-5', 'openai/gpt-6-luna'], prompt: 'p' } } },
  });
  expect(await project.exec('check', ASK, keyed)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/note: .*no model to ask.*note: .*Set OPENAI_API_KEY.*note: .*gpt-5 is retired/s),
  });
});

test('doctor tries each configured model, and a run on one with no price does not show $0', async () => {
  const replies = {
    good: '{"greeting":"hello"}',
    loose: 'Hello!',
    locked: { fault: 'auth' },
    gone: { fault: 'no-such-model' },
  };
  const simulator = await startSimulator({ script: ({ model }) => replies[model] });
  onTestFinished(() => simulator.close());
  const project = scratchProject({ [ASK]: { nodes: { ask: { llm: { models: ['p/loose'], prompt: 'p' } } } } });
  project.settings({
    providers: { p: { baseUrl: simulator.baseUrl('p'), simulated: true } },
    fallback: ['p/good', 'p/locked', 'p/gone'],
    models: { 'p/good': { usdPerMillion: { input: 1, output: 2 } } },
  });
  const { code, value } = await project.json('doctor');
  const amiss = ({ model, findings }) => [
    model,
    ...findings.filter(({ verdict }) => verdict !== 'ok').map(({ verdict, aspect }) => `${verdict}: ${aspect}`),
  ];
  expect(value.models.map(amiss)).toEqual([
    ['p/good'],
    ['p/locked', 'fault: key', 'note: price'],
    ['p/gone', 'fault: name', 'note: price'],
    ['p/loose', 'note: structured output', 'note: price'],
  ]);
  expect([code, simulator.calls.length]).toEqual([1, 4]);
  expect((await project.exec('run', ASK)).stdout).toContain('cost unknown');
});
