import { afterAll, beforeAll, expect, test } from 'vitest';
import { scratchProject } from '../support/index.ts';
import { type ModelServer, startOllama } from './servers.ts';
import { TOOL_MODEL, TOOL_MODEL_NAME } from './tool-model.ts';

let server: ModelServer;

beforeAll(async () => {
  server = await startOllama({ window: 1024 }, TOOL_MODEL);
});
afterAll(() => server?.kill());

test(`${TOOL_MODEL.repository} on ollama calls a tool, and answers from its result`, async ({ annotate }) => {
  const project = scratchProject({
    'workflows/shop.mjs': `export default ({ with: { order } }) => ({ order, city: { A417: 'Lisbon' }[order] ?? 'unknown' });`,
  });
  project.env.OLLAMA_HOST = `127.0.0.1:${server.port}`;
  const file = project.workflow('live', {
    skills: {
      find_order: {
        description: 'Finds the city that an order is in now.',
        input: {
          type: 'object',
          required: ['order'],
          properties: { order: { type: 'string', description: 'Its id.' } },
        },
        call: './shop.mjs',
        idempotent: true,
      },
    },
    nodes: {
      agent: {
        llm: {
          models: [`ollama/${TOOL_MODEL_NAME}`],
          prompt: 'Which city is order A417 in now?',
          tools: ['find_order'],
          maxTurns: 4,
          temperature: 0,
          maxTokens: 80,
        },
      },
    },
    output: '{{ needs.agent }}',
  });
  const { value: run } = await project.json('run', file);
  const steps = run.nodes.map(({ id, status, output, tokens }) => ({ id, status, output, tokens }));
  await annotate(JSON.stringify(steps));

  expect(run).toMatchObject({ status: 'COMPLETED', output: expect.stringContaining('Lisbon') });
  expect(steps.find(({ id }) => id === 'agent[1]/find_order').output).toEqual({ order: 'A417', city: 'Lisbon' });
  const calls = run.nodes.flatMap(({ attempts }) => attempts.filter(({ model }) => model));
  expect(calls).toMatchObject([{ estimated: false }, { estimated: false }]);
  expect(run.tokens).toBe(calls.reduce((sum, call) => sum + call.inputTokens + call.outputTokens, 0));
});
