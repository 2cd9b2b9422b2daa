import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { codeBlocks, Project, scratchProject } from '../support/index.ts';
import { casesFor, runNode } from './cases.ts';
import { LIVE_MODEL, MODEL_NAME, type ModelServer, startLlamaCpp, startOllama } from './servers.ts';

const WINDOW = 256;
const OPTIONS = { temperature: 0, maxTokens: 80 };
const servers: Record<string, ModelServer> = {};
let gguf: string;

beforeAll(async () => {
  ({ gguf, ...servers.ollama } = await startOllama({ window: WINDOW }));
  servers['llama.cpp'] = await startLlamaCpp({ window: WINDOW, gguf });
});
afterAll(() => Promise.all(Object.values(servers).map((server) => server.kill())));

function setUp(project: Project, ports: Record<string, number> = {}): Project {
  const address = (name: string): string => `127.0.0.1:${ports[name] ?? servers[name].port}`;
  project.env.OLLAMA_HOST = address('ollama');
  project.settings({
    providers: { 'llama.cpp': { baseUrl: `http://${address('llama.cpp')}/v1`, timeout: '5m', hedge: false } },
    models: { [`llama.cpp/${MODEL_NAME}`]: { usdPerMillion: { input: 0, output: 0 } } },
  });
  return project;
}

describe.each([
  ['ollama', /read only 256 tokens/],
  ['llama.cpp', /exceeds the available context size/],
])(`${LIVE_MODEL} on %s`, (provider, overflow) => {
  const model = `${provider}/${MODEL_NAME}`;
  casesFor(() => ({ model, options: OPTIONS, setUp }));

  test('a streamed call is charged what the server counts for it when asked directly', async () => {
    const content = 'What is the capital of Spain?';
    const request = {
      model: MODEL_NAME,
      messages: [{ role: 'user', content }],
      temperature: 0,
      max_tokens: OPTIONS.maxTokens,
    };
    const response = await fetch(`${servers[provider].baseUrl}/chat/completions`, {
      method: 'POST',
      body: JSON.stringify(request),
    });
    const { usage } = await response.json();
    const { attempts } = await runNode(setUp(scratchProject()), {
      llm: { models: [model], prompt: content, ...OPTIONS },
    });
    expect(attempts).toMatchObject([{ inputTokens: usage.prompt_tokens, outputTokens: usage.completion_tokens }]);
  });

  test('doctor finds that structured output is enforced', async () => {
    expect((await setUp(scratchProject()).exec('doctor', model)).stdout).toMatch(/ok +structured output/);
  });

  test('a prompt that overflows is split and merged, with no line lost', async ({ annotate }) => {
    const orders = ['ORD-417', 'ORD-582', 'ORD-903', 'ORD-266'];
    const story =
      'was packed in the morning and left the depot at noon, then waited at the harbour for a ship. '.repeat(5);
    const lines = orders.map((order) => `Order ${order} ${story}`.trim());
    const merge = 'export default ({ parts }) => ({ order: parts.map(({ order }) => order).join(" ") });';
    const { run, attempts } = await runNode(setUp(scratchProject({ 'workflows/merge.mjs': merge })), {
      llm: { models: [model], prompt: '{{ with.text }}\n\nWhat is the order number?', ...OPTIONS },
      with: { text: lines.join('\n') },
      split: 'text',
      merge: { call: './merge.mjs' },
      schema: { type: 'object', properties: { order: { type: 'string' } }, required: ['order'] },
    });
    const overflows = attempts.filter(({ failure }) => failure?.kind === 'CONTEXT_OVERFLOW');
    expect(overflows[0].failure.message).toMatch(overflow);
    // A model this small often misreads the number. What is checked is that it read each line, and that each answer is kept.
    const answers = lines.map((line) => {
      const readWhole = ({ failure, inputTokens, prompt }) =>
        !failure && inputTokens < WINDOW && prompt?.includes(line);
      const parts = run.nodes.filter((node) => node.attempts.some(readWhole));
      expect(parts).toHaveLength(1);
      return parts[0].output.order;
    });
    expect(run.output.order).toBe(answers.join(' '));
    await annotate(`${overflows.length} overflows, then ${JSON.stringify(run.output)}`);
  });
});

describe(`${LIVE_MODEL} on ollama, with no settings`, () => {
  function newProject(): Project {
    const project = new Project();
    onTestFinished(() => project.close());
    project.env.OLLAMA_HOST = `127.0.0.1:${servers.ollama.port}`;
    return project;
  }

  test('`init` and one `run` of its example give an answer', async ({ annotate }) => {
    const project = newProject();
    await project.exec('init');
    const { value: run } = await project.json('run', 'workflows/ask.yaml');
    expect(run).toMatchObject({ status: 'COMPLETED', output: expect.stringContaining('Paris'), costKnown: true });
    await annotate(run.output);
  });

  test('the workflow of docs/first-workflow.md runs as written', async ({ annotate }) => {
    const project = newProject();
    const blocks = codeBlocks('docs/first-workflow.md');
    const [workflow, addition] = blocks.filter(({ language }) => language === 'yaml').map(({ code }) => code);
    project.write('workflows/report.mjs', blocks.find(({ language }) => language === 'js').code);
    project.write('workflows/short.txt', 'One short line\n');
    const file = project.write('workflows/report.yaml', workflow + addition);
    const { value: run } = await project.json('run', file, '--input', '{"file": "short.txt"}');
    expect(run.status).toBe('COMPLETED');
    const summary = run.nodes.find(({ id }) => id === 'summary');
    expect(summary.attempts.at(-1).model).toBe(`ollama/${MODEL_NAME}:latest`);
    await annotate(summary.output);
  });
});

/** Passes a server's bytes on, and kills the server once it has begun to answer. Gives the port to call. */
async function killedInMidAnswer(server: ModelServer): Promise<number> {
  const relay = createServer((client) => {
    const upstream = connect(server.port, '127.0.0.1');
    upstream.on('data', (bytes) => /"content":"\w/.test(String(bytes)) && void server.kill());
    client.pipe(upstream).pipe(client);
    for (const socket of [client, upstream]) socket.on('error', () => client.destroy());
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  onTestFinished(() => void relay.close());
  return relay.address().port;
}

test.for([
  ['llama.cpp', 'ollama'],
  ['ollama', 'llama.cpp'],
])('%s is killed in mid-answer, and %s takes over', async ([first, second], { annotate }) => {
  const doomed = await (first === 'ollama' ? startOllama({ window: WINDOW }) : startLlamaCpp({ window: WINDOW, gguf }));
  onTestFinished(() => doomed.kill());
  const project = setUp(scratchProject(), { [first]: await killedInMidAnswer(doomed) });
  const models = [first, second].map((provider) => `${provider}/${MODEL_NAME}`);
  const { run, attempts } = await runNode(project, {
    llm: { models, prompt: 'What is the capital of France?', ...OPTIONS },
  });
  expect(attempts).toMatchObject([
    { model: models[0], failure: { kind: 'NETWORK' } },
    { model: models[1], failure: null },
  ]);
  expect(attempts[0].outputTokens).toBeGreaterThan(0);
  expect(run.output).toContain('Paris');
  expect(run.mutations).toMatchObject([{ strategy: 'MODEL_FAILOVER' }]);
  await annotate(`${attempts[0].failure.message} Then: ${run.output}`);

  const { stdout } = await setUp(project, { [first]: doomed.port }).exec('doctor', models[0]);
  expect(stdout).toMatch(/does not work.*ECONNREFUSED.*Start /s);
});
