import { expect, test } from 'vitest';
import { type Project, scratchProject } from '../support/index.ts';

export interface Subject {
  /** `provider/model`. */
  model: string;
  /** Options of each call. */
  options: object;
  setUp(project: Project): void;
}

/** Runs one node, which must complete, and gives the run with that node. */
export async function runNode(project: Project, node: object) {
  const file = project.workflow('live', { budget: { usd: 0.02 }, output: '{{ needs.ask }}', nodes: { ask: node } });
  const { value: run } = await project.json('run', file);
  const attempts = run.nodes?.flatMap(({ attempts }) => attempts);
  expect(run.status, JSON.stringify(run.error ?? attempts.map(({ failure }) => failure?.message))).toBe('COMPLETED');
  return { run, attempts };
}

/** What any model is put through, local or a vendor's. The subject is asked for when a case starts. */
export function casesFor(subject: () => Subject): void {
  function prepared() {
    const { model, options, setUp } = subject();
    const project = scratchProject();
    setUp(project);
    return { project, model, llm: (prompt: string) => ({ models: [model], prompt, ...options }) };
  }

  test('doctor finds a streamed answer, reported usage and a price', async ({ annotate }) => {
    const { project, model } = prepared();
    const { findings } = (await project.json('doctor', model)).value.models[0];
    const verdicts = Object.fromEntries(findings.map(({ aspect, verdict }) => [aspect, verdict]));
    expect(verdicts, JSON.stringify(findings)).toMatchObject({ key: 'ok', name: 'ok', streaming: 'ok', price: 'ok' });
    await annotate(findings.map(({ message }) => message).join(' '));
  });

  test('an answer is charged by the usage that the server reports', async ({ annotate }) => {
    const { project, llm } = prepared();
    const { run, attempts } = await runNode(project, {
      llm: llm('What is the capital of France? Answer in one sentence.'),
    });
    const [usage] = attempts;
    expect(run.output).toContain('Paris');
    expect(usage.estimated).toBe(false);
    expect(run).toMatchObject({ tokens: usage.inputTokens + usage.outputTokens, costKnown: true });
    await annotate(`${run.output} (${usage.inputTokens} tokens in, ${usage.outputTokens} out, $${run.costUsd})`);
  });

  test('a schema is met at the first call', async ({ annotate }) => {
    const { project, llm } = prepared();
    const schema = {
      type: 'object',
      properties: { name: { type: 'string' }, age: { type: 'integer' } },
      required: ['name', 'age'],
      additionalProperties: false,
    };
    const { run, attempts } = await runNode(project, {
      llm: llm('Anna is 34 years old. Give her name and age.'),
      schema,
    });
    expect(run.output).toEqual({ name: 'Anna', age: 34 });
    expect(attempts).toHaveLength(1);
    await annotate(JSON.stringify(run.output));
  });

  test('a rejected answer is put right with feedback', async ({ annotate }) => {
    const { project, llm } = prepared();
    project.write(
      'workflows/check.mjs',
      `export default ({ output }) => ({ pass: /Rome/.test(output), message: 'I meant Italy. What is the capital of Italy?' });`,
    );
    const { run, attempts } = await runNode(project, {
      llm: llm('What is the capital of France?'),
      check: { call: './check.mjs' },
    });
    const [, second] = attempts.filter(({ model }) => model);
    expect(second.prompt).toMatch(/<rejected>.*Paris.*I meant Italy/s);
    expect(run.output).toContain('Rome');
    await annotate(run.output);
  });
}
