import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { startSimulator } from '@reweave/simulator';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createRuntime, defineWorkflow } from '../../apps/cli/src/library.ts';
import { QUICK, ROOT, scratchProject } from '../support/index.ts';

async function open(project = scratchProject(), options = {}) {
  const runtime = await createRuntime({ directory: project.directory, ...options });
  onTestFinished(runtime.close);
  return {
    ...runtime,
    run: async (workflow, input?) => runtime.runs.wait(await runtime.runs.start(workflow, { input })),
  };
}

/** It logs what it does, and asks for an approval between its two steps. */
function shop(log: string[] = []) {
  const logged = (word: string) => () => {
    log.push(word);
    return word;
  };
  return defineWorkflow({
    name: 'shop',
    nodes: {
      reserve: { call: logged('reserved'), undo: { call: logged('released') } },
      charge: { needs: 'reserve', call: logged('charged'), approve: true },
    },
  });
}

describe('a plain function', () => {
  test('may be a node, a skill, a check, a merge and an undo', async () => {
    const undone = [];
    const { run, compensations } = await open();
    const sum = ({ with: { numbers } }) => {
      if (numbers.length > 2) throw { kind: 'CONTEXT_OVERFLOW', message: 'Too many.' };
      return numbers[0] + numbers[1];
    };
    const { id, output } = await run(
      defineWorkflow({
        name: 'sums',
        skills: { double: { call: ({ needs }) => needs.sum * 2, undo: { call: ({ output }) => undone.push(output) } } },
        nodes: {
          sum: {
            call: sum,
            with: { numbers: '{{ input }}' },
            idempotent: true,
            split: 'numbers',
            merge: { call: ({ parts }) => parts[0] + parts[1] },
          },
          twice: { needs: 'sum', skill: 'double' },
          inner: { each: [1, 2], nodes: { one: { call: ({ item }) => item * 10 } } },
          tried: {
            call: ({ feedback }) => feedback ?? 'first',
            idempotent: true,
            check: { call: ({ output }) => ({ pass: output !== 'first', message: 'Again.' }) },
          },
        },
      }),
      [1, 2, 3, 4],
    );
    expect(output).toEqual({ twice: 20, inner: [{ one: 10 }, { one: 20 }], tried: expect.stringContaining('Again.') });
    await compensations.compensate(id, { by: 'eve' });
    expect(undone).toEqual([20]);
  });

  test('has models and files, and a copy of its data', async () => {
    const simulator = await startSimulator({ script: () => 'a poem' });
    onTestFinished(simulator.close);
    const providers = { north: { type: 'openai-compatible', baseUrl: simulator.baseUrl('north') } };
    const { run } = await open(undefined, { config: { providers, fallback: 'north/m' } });
    const write = async ({ llm, input }) => ({ file: Buffer.from(await llm({ prompt: input.topics.pop() })) });
    const read = async ({ needs, readFile, input }) => [String(await readFile(needs.write.file)), input.topics];
    const nodes = { write: { call: write }, read: { needs: 'write', call: read }, nothing: { call() {} } };
    const { output } = await run({ name: 'poet', nodes }, { topics: ['rain'] });
    expect(output).toEqual({ read: ['a poem', ['rain']], nothing: null });
  });

  test('is told of its timeout and tried again', async () => {
    const signals = [];
    const call = ({ signal }) => (signals.push(signal) > 1 ? 'quick' : new Promise(() => {}));
    const { run } = await open();
    // The timeout includes the commit, so on a busy machine a try may end before the function is called.
    const a = { call, timeout: '100ms', idempotent: true, retry: { tries: 20 } };
    const { output } = await run({ name: 'slow', nodes: { a } });
    expect([output, signals[0].aborted]).toEqual([{ a: 'quick' }, true]);
  });

  test('belongs to one definition', async () => {
    const saying = (name, word) => ({ name, nodes: { say: { call: () => word } } });
    const { run } = await open();
    const one = saying('one', 1);
    const runs = await Promise.all([one, saying('two', 2), one].map((definition) => run(definition)));
    expect(runs.map(({ output }) => output.say)).toEqual([1, 2, 1]);
    await expect(run(saying('one', 3))).rejects.toMatchObject({ code: 'CONFLICT' });
    await expect(run(saying(undefined, 4))).rejects.toThrow('needs a name');

    const dotted = { a: { call: () => 'a', check: { call: () => ({ pass: true }) } }, 'a.check': { call: () => 'b' } };
    expect((await run({ name: 'dotted', nodes: dotted })).output).toEqual({ a: 'a', 'a.check': 'b' });
  });
});

describe('a run with plain functions', () => {
  async function paused(project, definition) {
    const first = await open(project);
    const run = await first.run(definition);
    await first.close();
    return { id: run.id, escalationId: run.escalations[0].id };
  }

  test('is decided through a server, and goes on when its program is back', async () => {
    const project = scratchProject();
    const log = [];
    const approved = await paused(project, shop(log));
    const cancelled = await paused(project, shop(log));
    const server = await open(project, { background: true });
    await server.escalations.resolve(approved.escalationId, { action: 'APPROVE', by: 'eve' });
    await server.runs.cancel(cancelled.id, { by: 'eve' });
    expect(await server.recovery.bootstrap()).toEqual([]);
    expect(log).toEqual(['reserved', 'reserved']);

    await open(project, { workflows: [shop(log)] });
    const [done, undone] = await Promise.all([approved, cancelled].map(({ id }) => server.runs.wait(id)));
    expect([done.output, done.mutations, undone.status]).toEqual([{ charge: 'charged' }, [], 'CANCELLED']);
    expect(log.slice(2).sort()).toEqual(['charged', 'released']);
  });

  test('is left by a version of the program that lacks one of them', async () => {
    const project = scratchProject();
    const { id, escalationId } = await paused(project, shop());
    const other = await open(project, { workflows: [{ name: 'shop', nodes: { reserve: { call: () => 'other' } } }] });
    await other.escalations.resolve(escalationId, { action: 'APPROVE', by: 'eve' });
    expect(await other.recovery.bootstrap()).toEqual([]);

    const wider = { ...shop(), nodes: { ...shop().nodes, added: { call: () => 'new' } } };
    const { runs } = await open(project, { workflows: [wider] });
    expect((await runs.wait(id)).output).toEqual({ charge: 'charged' });
  });

  test("keeps its question open if a person's output needs a check that only the program has", async () => {
    const project = scratchProject();
    const check = { call: ({ output }) => ({ pass: output === 'good' }) };
    const definition = { name: 'fussy', nodes: { a: { call: () => 'bad', check, retry: { tries: 1 } } } };
    const { id, escalationId } = await paused(project, definition);
    const decision = { action: 'PROVIDE_OUTPUT', output: 'good', by: 'eve' } as const;
    await expect((await open(project)).escalations.resolve(escalationId, decision)).rejects.toThrow('that program');
    const program = await open(project, { workflows: [definition] });
    await program.escalations.resolve(escalationId, decision);
    expect((await program.runs.wait(id)).output).toEqual({ a: 'good' });
  });

  test('outlives a program that is killed, and repeats only the step in flight', async () => {
    const project = scratchProject({
      'program.mjs': `import { createRuntime } from '${pathToFileURL(`${ROOT}/dist/library.js`)}';
        const held = ({ runId }) => new Promise(() => console.log(runId));
        const nodes = { a: { call: () => 'before' }, b: { needs: 'a', call: held, idempotent: true } };
        await (await createRuntime()).runs.start({ name: 'job', nodes });`,
    });
    const program = spawn(process.execPath, ['program.mjs'], { cwd: project.directory });
    onTestFinished(() => void program.kill('SIGKILL'));
    const id = String(await once(program.stdout, 'data')).trim();
    program.kill('SIGKILL');
    expect(await (await open(project, { background: true })).recovery.bootstrap()).toEqual([]);

    const nodes = { a: { call: () => 'again' }, b: { needs: 'a', call: ({ needs }) => `${needs.a} and after` } };
    const { recovery, runs } = await open(project, { workflows: [{ name: 'job', nodes }] });
    expect(await recovery.bootstrap()).toEqual([id]);
    expect((await runs.wait(id)).output).toEqual({ b: 'before and after' });
  });
});

describe('the option workflows', () => {
  test('gives workflows that start by name and on their schedules', async () => {
    let calls = 0;
    const tick = { name: 'tick', triggers: { schedule: '* * * * * *' }, nodes: { a: { call: () => ++calls } } };
    const { run } = await open(undefined, { config: QUICK, workflows: [tick, shop()], background: true });
    expect((await run('shop')).status).toBe('PAUSED');
    await expect.poll(() => calls).toBeGreaterThan(0);
  });

  test.each([
    [[{ nodes: { a: { run: 'true' } } }], 'workflows[0]: It needs a name.'],
    [[shop(), shop()], 'workflows[1]: The name "shop" is taken.'],
    [[{ name: 'a', nodes: { a: { cal: () => 1 } } }], 'workflows[0]: nodes.a.cal: Unknown field'],
    [[{ ...shop(), triggers: { webhook: 'token', secretEnv: 'HOOK' } }], 'Only a server receives webhooks'],
  ])('refuses mistake %#', async (workflows, message) => {
    await expect(open(undefined, { workflows })).rejects.toThrow(message);
  });
});
