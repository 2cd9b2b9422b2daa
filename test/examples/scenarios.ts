import { expect, test } from 'vitest';
import { deadlockUnderOpenBreakers } from '../../apps/cli/src/demo/deadlock.ts';
import type { Project, Served } from '../support/index.ts';
import { exampleProject } from './stage.ts';

const LOG = `query($id: ID!) { run(id: $id) { mutations {
  type level strategy saga nodeIds expectedCost actualCost helped breakers { node skill model }
  diagnosis { system cognitive decomposition temporal evidence }
} escalations { id } } }`;

interface Deployment {
  settings(): Promise<object>;
  serve(project: Project): Promise<Served>;
}

/** The three reference scenarios, over HTTP. They pass unchanged on one machine and on a cluster. */
export function referenceScenarios(where: Deployment) {
  async function serveExamples(settings?) {
    const { project, models } = await exampleProject({ ...settings, ...(await where.settings()) });
    const served = await where.serve(project);
    const run = async (workflow, input?) =>
      (await served.reach(await served.startRun(workflow, input), 'COMPLETED')).id;
    const logOf = async (id) => (await served.ask(LOG, { id })).run;
    return { served, models, run, logOf };
  }

  test("a rate limit on a half-open breaker's probe is waited out", async () => {
    const waitMs = 1000;
    const { served, models, run, logOf } = await serveExamples({ breaker: { threshold: 1, cooldown: `${waitMs}ms` } });
    const breaker = async () =>
      (await served.ask('{ breakers { name state } }')).breakers.find(({ name }) => name === 'google/gemini-3.7-flash');

    // An earlier run's rate limit opens the breaker, and its cooldown passes.
    models.break('google', { fault: 'rate-limit', waitMs: 3_600_000 });
    const earlier = await served.startRun('rate-limit', { text: 'Earlier.' });
    await expect.poll(breaker).toMatchObject({ state: 'OPEN' });
    await served.ask('mutation($id: ID!) { cancelRun(id: $id) { id } }', { id: earlier });
    await served.ask(
      'mutation { setBreaker(id: "model:google/gemini-3.7-flash", state: HALF_OPEN, reason: "Try it.") { id } }',
    );
    models.mend('google');

    const end = models.interfere(() => {
      end();
      return { fault: 'rate-limit', waitMs };
    });
    const id = await run('rate-limit', { text: 'It works, mostly.' });
    expect(await logOf(id)).toMatchObject({
      escalations: [],
      mutations: [
        {
          ...{ type: 'LOOP_BACK', level: 1, saga: 'RETRIABLE', helped: true },
          diagnosis: { system: 'CRASH', temporal: 'TRANSIENT', decomposition: 'NODE' },
          breakers: { node: 'CLOSED', skill: 'CLOSED', model: 'OPEN' },
        },
      ],
    });
    const [, probe, retry, ...others] = models.calls;
    // Timers and the clock may disagree by a millisecond or so.
    expect(retry.at - probe.at).toBeGreaterThan(waitMs - 10);
    expect(others).toEqual([]);
    expect((await served.run(id)).output.sentiment).toBe('mixed');
    // The 429 was the answer to the first probe, which is why the log has the breaker open again.
    const states = () => served.breakerStates('model:google/gemini-3.7-flash');
    await expect.poll(states).toEqual(['OPEN', 'HALF_OPEN', 'OPEN', 'HALF_OPEN', 'CLOSED']);
  });

  test('a confidently wrong review is judged by other families and given a specialist', async () => {
    const { served, models, run, logOf } = await serveExamples();
    const id = await run('confident-review');
    const { mutations, escalations } = await logOf(id);
    expect(mutations[0]).toMatchObject({ type: 'LOOP_BACK', level: 1, helped: false });
    const specialist = {
      level: 3,
      strategy: 'SPECIALIZE',
      diagnosis: { system: 'BYZANTINE', cognitive: 'CONFIDENT_INCORRECT' },
    };
    expect(mutations).toContainEqual(expect.objectContaining({ type: 'ADD_EDGE', level: 3 }));
    expect(mutations.find(({ type }) => type === 'ADD_NODE')).toMatchObject(specialist);
    expect(mutations.filter(({ level }) => level === 2)).toEqual([]);
    expect(escalations).toEqual([]);

    const reviewers = models.calls.filter(({ prompt }) => prompt.includes('"correct"')).map(({ provider }) => provider);
    expect(reviewers.sort()).toEqual(['google', 'openai']);
    expect((await served.run(id)).output).toMatchObject({
      verdict: 'reject',
      findings: [expect.stringContaining('injection')],
    });
  });

  test('a deadlock gets two buffers, which moves open breakers to half-open, at about twice the cost', async () => {
    const { served, models, run, logOf } = await serveExamples({ breaker: { threshold: 2, cooldown: '1h' } });
    const id = await deadlockUnderOpenBreakers({ models, run }, 2);
    const { mutations, escalations } = await logOf(id);
    expect(new Set(mutations.map(({ level }) => level))).toEqual(new Set([4]));
    expect(escalations).toEqual([]);

    const buffers = mutations.filter(({ type }) => type === 'ADD_NODE');
    const buffer = {
      strategy: 'BUFFERS',
      helped: true,
      expectedCost: 2,
      diagnosis: { decomposition: 'TOPOLOGY' },
      breakers: { node: 'OPEN' },
    };
    expect(buffers).toMatchObject([buffer, buffer]);
    expect(buffers[0].diagnosis.evidence.join(' ')).toMatch(/(?=.*buffers)(?=.*merg)/i);
    expect(buffers[0].actualCost).toBeGreaterThan(1.5);
    expect(buffers[0].actualCost).toBeLessThan(2.5);
    expect((await served.run(id)).output.tables.sql).toContainEqual(expect.stringContaining('CREATE INDEX'));

    const nodeBreakers = (await served.ask('{ breakers { id scope } }')).breakers.filter(
      ({ scope }) => scope === 'NODE',
    );
    const histories = await Promise.all(
      nodeBreakers.map(async ({ id }) => (await served.breakerStates(id)).slice(0, 2)),
    );
    expect(histories).toEqual([
      ['OPEN', 'HALF_OPEN'],
      ['OPEN', 'HALF_OPEN'],
    ]);
  });
}
