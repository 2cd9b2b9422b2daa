import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import * as library from '../../apps/cli/src/library.ts';
import { FLOW, projectWith, step } from '../commands/steps.ts';
import { codeBlocks, ROOT, scratchProject } from '../support/index.ts';

test('the library exports these and nothing else', () => {
  expect(Object.keys(library).sort()).toEqual([
    'CircuitBreaker',
    'CircuitBreakerRegistry',
    'FallbackChainExhaustedError',
    'ProviderFallbackChain',
    'ReweaveError',
    'classifyProviderError',
    'createClient',
    'createRuntime',
    'defineWorkflow',
    'diagnose',
  ]);
});

function runProgram(code: string) {
  const project = scratchProject({ 'example.mjs': code });
  mkdirSync(project.path('node_modules'));
  symlinkSync(ROOT, project.path('node_modules/reweave'), 'junction');
  const options = { cwd: project.directory, env: { PATH: process.env.PATH }, timeout: 80_000 };
  return promisify(execFile)(process.execPath, ['example.mjs'], options);
}

describe.each(['docs/library.md', 'docs/library-parts.md'])('%s', (page) => {
  const blocks = codeBlocks(page);
  const examples = blocks.flatMap(({ language, code }, index) =>
    language === 'js' ? [{ code, printed: blocks[index + 1].code }] : [],
  );

  test.each(examples)('example %$ prints what the page shows, and its process ends', async ({ code, printed }) => {
    expect(await runProgram(code)).toEqual({ stdout: printed, stderr: '' });
  });
});

test('a program that stops watching a waiting run ends', async () => {
  const program = `import { createRuntime } from 'reweave';
    const { runs } = await createRuntime({ config: { retry: { maxWait: '2h' } } });
    const id = await runs.start({ name: 'nap', nodes: { nap: { sleep: '1h' } } });
    for await (const { status } of runs.watch(id)) if (status === 'WAITING') break;
    console.log('left');`;
  expect(await runProgram(program)).toEqual({ stdout: 'left\n', stderr: '' });
});

describe('createRuntime', () => {
  const HELD = `export const work = ({ nodeId }) => (log(nodeId), nodeId);
    export const held = async () => { log('held'); await untilReleased(); return 'released'; };`;
  const NODES = { first: step('work'), second: step('held', { needs: ['first'] }) };

  async function open(project) {
    const runtime = await library.createRuntime({ directory: project.directory });
    onTestFinished(() => runtime.close());
    return runtime;
  }

  test('watches a run of a named workflow as it changes', async () => {
    const project = projectWith(HELD, NODES);
    const { runs } = await open(project);
    const seen = [];
    for await (const { status, nodes } of runs.watch(await runs.start('flow'))) {
      seen.push(`${status} ${nodes[1].status}`);
      if (nodes[1].status === 'RUNNING') project.write('release', '');
    }
    expect(seen).toContain('EXECUTING RUNNING');
    expect(seen.at(-1)).toBe('COMPLETED COMPLETED');
  });

  test('waiting gives the run as it is stored, in a copy that the caller may change', async () => {
    const { runs } = await open(projectWith(HELD, { first: step('work'), second: step('work', { needs: ['first'] }) }));
    const run = await runs.wait(await runs.start('flow'));
    expect(run).toStrictEqual(await runs.get(run.id));
    run.nodes[1].needs.pop();
    expect((await runs.wait(await runs.start('flow'))).nodes[1].needs).toEqual(['first']);
  });

  test('recovers the run of a process that was killed, from its checkpoint', async () => {
    const project = projectWith(HELD, NODES);
    const owner = project.start('run', FLOW);
    await expect.poll(() => project.read('log')).toBe('first\nheld\n');
    await owner.stop('SIGKILL');

    const { runs, recovery, checkpoints } = await open(project);
    const [id] = await recovery.bootstrap();
    expect(await checkpoints.read(id)).toEqual({ first: 'first' });
    expect(await checkpoints.health()).toMatchObject({ active: 1, stale: 0 });
    project.write('release', '');
    expect((await runs.wait(id)).output).toEqual({ second: 'released' });
    expect(project.read('log')).toBe('first\nheld\nheld\n');
  });

  test('cancels a run, which undoes its work', async () => {
    const undo = { named: 'forget' };
    const project = projectWith(HELD, {
      first: step('work', { undo }),
      second: step('work', { needs: ['first'], approve: true }),
    });
    const { runs, compensations } = await open(project);
    const undone = [];
    compensations.register('forget', ({ output }) => undone.push(output));
    const { id } = await runs.wait(await runs.start('flow'));
    await runs.cancel(id, { by: 'test' });
    expect((await runs.wait(id)).status).toBe('CANCELLED');
    expect(undone).toEqual(['first']);
    expect(() => compensations.register('forget', () => {})).toThrow(/already/);
  });

  test('a run has its input as it was when `start` was called', async () => {
    const { runs } = await open(scratchProject());
    const input = { n: 1 };
    const starting = runs.start({ name: 'echo', nodes: { n: { value: '{{ input.n }}' } } }, { input });
    input.n = 2;
    expect((await runs.wait(await starting)).output).toEqual({ n: 1 });
  });

  test('does nothing that it could not put in the audit trail', async () => {
    const { runs, escalations, compensations, deadLetters } = await open(scratchProject());
    const letter = await deadLetters.enqueue({ category: 'TOOL', mode: 'TIMEOUT', message: 'Late.' });
    const paused = await runs.wait(await runs.start({ name: 'ask', nodes: { ask: { value: 1, approve: true } } }));
    const [{ id }] = paused.escalations;
    for (const act of [
      () => escalations.resolve(id, { action: 'APPROVE' }),
      () => escalations.resolve(id, { action: 'APPROVE', by: 'test', note: 5 }),
      () => runs.cancel(paused.id, {}),
      () => compensations.compensate(paused.id, {}),
      () => deadLetters.dismiss([letter.id], { by: 5, reason: 'Old.' }),
      () => deadLetters.dismiss([letter.id], { by: 'test', reason: 5 }),
    ])
      await expect(act()).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
    expect(await runs.get(paused.id)).toEqual(paused);
  });

  test('closing refuses a wait for a run that is not at rest', async () => {
    const runtime = await library.createRuntime({
      directory: scratchProject().directory,
      config: { retry: { maxWait: '2h' } },
    });
    const id = await runtime.runs.start({ name: 'nap', nodes: { nap: { sleep: '1h' } } });
    const refused = expect(runtime.runs.wait(id)).rejects.toThrow('closed during the wait');
    await runtime.close();
    await refused;
  });

  test('keeps a dead letter of your own', async () => {
    const { deadLetters } = await open(scratchProject());
    const entry = await deadLetters.enqueue({ category: 'TOOL', mode: 'TIMEOUT', message: 'The export timed out.' });
    expect(await deadLetters.listUnrecoveredEntries()).toEqual([entry]);
  });

  test('refuses with a ReweaveError', async () => {
    const { runs, escalations } = await open(projectWith(HELD, NODES));
    const refusals = [
      runs.start('flwo'),
      runs.start({ nodes: {} }),
      runs.wait('nope'),
      runs.watch('nope').next(),
      escalations.resolve('nope', { by: 'test', action: 'RETRY' }),
    ];
    const errors = await Promise.all(refusals.map((refusal) => refusal.catch((error) => error)));
    expect(errors.map((error) => error instanceof library.ReweaveError && error.code)).toEqual([
      'NOT_FOUND',
      'BAD_USER_INPUT',
      'NOT_FOUND',
      'NOT_FOUND',
      'NOT_FOUND',
    ]);
    expect(await runs.get('nope')).toBeUndefined();
  });
});
