// Each category and mode, from a real run. Only the model provider is simulated.
import { existsSync } from 'node:fs';
import { startSimulator } from '@reweave/simulator';
import { expect, onTestFinished, test } from 'vitest';
import { holdClock } from '../actions/testing/held-time.ts';
import { checkDrift } from '../drift/watch.ts';
import { allowTampering } from '../store/testing/scratch-store.ts';
import { brokenProject, step } from './testing/broken-project.ts';

const raise = (failure = {}, rest = {}) => ({ call: './steps.mjs#raise', with: failure, idempotent: true, ...rest });
const echo = (output = {}, rest = {}) => ({ call: './steps.mjs#echo', with: output, idempotent: true, ...rest });
const undoable = step({ undo: { call: './steps.mjs#undo' } });
const filings = (letters: { category: string; mode: string }[]) =>
  letters.map(({ category, mode }) => `${category} ${mode}`);

test.each<[string, object, object?]>([
  ['TOOL EXECUTION', { a: raise() }],
  ['TOOL RATE_LIMIT', { a: raise({ kind: 'RATE_LIMIT' }) }],
  ['TOOL AUTH', { a: raise({ kind: 'AUTH' }) }],
  ['VERIFICATION VALIDATION', { a: echo({}, { schema: { type: 'array' } }) }],
  ['VERIFICATION VERIFICATION', { a: echo({ pass: false }, { check: { call: './steps.mjs#echo' } }) }],
  ['EXECUTION COMPILATION', { a: echo({ text: '{{ input.absent }}' }) }],
  [
    'EXECUTION BUDGET_EXCEEDED',
    { a: { run: [process.execPath, '-v'] }, b: echo({}, { needs: ['a'] }) },
    { workflow: { budget: { time: '1ms' } } },
  ],
  [
    'EXECUTION SUBAGENT_LIMIT',
    { a: raise({ kind: 'CONTEXT_OVERFLOW', items: [1, 2, 3, 4] }, { split: 'items' }) },
    { settings: { limits: { nodes: 2 } } },
  ],
  [
    'VERIFICATION CASCADE_ESCALATION',
    {
      a: echo({ confidence: 0.95 }),
      b: step({ needs: ['a'], pivot: true }),
      c: raise({ blame: 'a' }, { needs: ['a', 'b'] }),
    },
  ],
])('%s', async (filing, nodes, extra) => {
  const project = await brokenProject(nodes, undefined, extra);
  expect(filings(await project.fail())).toEqual([filing]);
});

test('TOOL TIMEOUT', async () => {
  const project = await brokenProject({ a: { run: 'touch begun; sleep 600', timeout: '50ms' } });
  // A deadline that passed before the program had started would be filed as EXECUTION.
  const releaseClock = holdClock();
  const failing = project.fail();
  await expect.poll(() => existsSync(project.file('begun'))).toBe(true);
  releaseClock();
  expect(filings(await failing)).toEqual(['TOOL TIMEOUT']);
});

test('LLM PROVIDER_UNAVAILABLE', async () => {
  const simulator = await startSimulator({ seed: 1, script: () => ({ fault: 'overload' }) });
  onTestFinished(() => simulator.close());
  const settings = { providers: { simulated: { type: 'openai-compatible', baseUrl: simulator.baseUrl('simulated') } } };
  const project = await brokenProject({ a: { llm: { models: ['simulated/model'], prompt: 'Hello' } } }, undefined, {
    settings,
  });
  expect(filings(await project.fail())).toEqual(['LLM PROVIDER_UNAVAILABLE']);
});

test('CIRCUIT_BREAKER CIRCUIT_OPEN', async () => {
  const project = await brokenProject({ a: raise({ kind: 'NETWORK' }) }, undefined, {
    settings: { breaker: { threshold: 1 } },
  });
  await project.fail();
  expect(filings(await project.fail())).toEqual(['CIRCUIT_BREAKER CIRCUIT_OPEN']);
});

test('COMPENSATION COMPENSATION_EXHAUSTED', async () => {
  const project = await brokenProject({ a: undoable, b: raise({}, { needs: ['a'] }) });
  project.break('undo-a');
  expect(filings(await project.fail())).toEqual(['TOOL EXECUTION', 'COMPENSATION COMPENSATION_EXHAUSTED']);
});

test('EXECUTION UNKNOWN: a run whose log and rows are damaged is aborted, undone and not replayed', async () => {
  const nodes = {
    a: undoable,
    b: echo({ payee: 'original' }, { needs: ['a'] }),
    c: step({ needs: ['b'], approve: true }),
  };
  const { runtime, catalog, letters, ...project } = await brokenProject(nodes);
  const { runs, store } = runtime;
  const runId = await runs.start(catalog.get('job'), { input: { n: 1 } });
  await runs.rested(runId);
  await allowTampering(store);
  await store.database.query(`UPDATE "Event" SET "data" = replace("data", 'original', 'edited') WHERE "seq" > 1`);
  await store.database.query(`UPDATE "Node" SET "record" = replace("record", 'original', 'edited') WHERE "id" = 'b'`);
  const request = {
    type: 'resolve',
    escalationId: `${runId}.e1`,
    decision: { by: 'operator', action: 'APPROVE' },
  } as const;
  await expect(runs.request(runId, request)).rejects.toMatchObject({ code: 'CONFLICT' });
  await runs.rested(runId);
  expect([filings(await letters.readEntries()), project.log()]).toEqual([
    ['EXECUTION UNKNOWN'],
    ['do a 1', 'undo a 1'],
  ]);
  expect((await letters.preview({ filter: {} })).items).toMatchObject([{ action: 'SKIP' }]);
});

test('SEMANTIC_DRIFT SEMANTIC_DEGRADATION', async () => {
  const node = echo(
    { pass: true, scores: { accuracy: '{{ input.score }}' }, n: '{{ input.n }}' },
    { check: { call: './steps.mjs#echo' } },
  );
  const { runtime, catalog, letters } = await brokenProject({ a: node });
  for (const score of [0.9, 0.5]) {
    const start = (_: unknown, n: number) => runtime.runs.start(catalog.get('job'), { input: { score, n } });
    for (const runId of await Promise.all(Array.from({ length: 20 }, start))) await runtime.runs.rested(runId);
  }
  await checkDrift(runtime.store, 0);
  expect(filings(await letters.readEntries())).toEqual(['SEMANTIC_DRIFT SEMANTIC_DEGRADATION']);
});
