import { existsSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Project, type Served, scratchProject } from '../support/index.ts';

const WITHIN = { timeout: 80_000, interval: 500 };

describe('the demo', () => {
  const project = new Project();
  let demo: Served;
  beforeAll(async () => {
    // None of this is the demo's to read.
    project.settings({ providers: { own: { type: 'groq' } } });
    project.env.OPENAI_API_KEY = 'a-key-of-the-user';
    demo = await project.demo();
  });
  afterAll(() => project.close());

  const runsOf = async (workflow) =>
    (
      await demo.ask(
        'query($workflow: String) { runs(filter: { workflow: $workflow }) { nodes { id status output mutations { strategy } } } }',
        { workflow },
      )
    ).runs.nodes;
  const strategiesOf = async (workflow) =>
    (await runsOf(workflow))
      .filter(({ status }) => status === 'COMPLETED')
      .flatMap(({ mutations }) => mutations.map(({ strategy }) => strategy));
  const historyOf = (provider) => demo.breakerStates(`provider:${provider}`);

  test.each([
    ['confident-review', 'SPECIALIZE'],
    ['deadlock', 'BUFFERS'],
    ['digest', 'SPLIT'],
    ['shipment', 'FEEDBACK'],
    ['triage', 'MODEL_FAILOVER'],
  ])('heals %s by %s', async (workflow, strategy) => {
    await expect.poll(() => strategiesOf(workflow), WITHIN).toContain(strategy);
  });

  test('leaves an escalation and an approval for a person', async () => {
    const open = async () =>
      (await demo.ask('{ escalations(filter: { status: [OPEN] }) { nodes { nodeId kind } } }')).escalations.nodes;
    const waiting = [
      { nodeId: 'extract', kind: 'FAILURE' },
      { nodeId: 'refund', kind: 'APPROVAL' },
      { nodeId: 'agent[3]/refund', kind: 'APPROVAL' },
    ];
    await expect.poll(open, WITHIN).toEqual(expect.arrayContaining(waiting));
    await expect.poll(() => runsOf('package'), WITHIN).toMatchObject([{ status: 'COMPLETED' }]);
  });

  test.each([
    ['plan', { report: expect.stringMatching(/analyst.*researcher.*engineer/) }],
    ['critique', 'Reports can be scheduled. Try it under Settings.'],
    ['refund', { amount: 60 }],
    ['support', expect.stringContaining('refunded $24')],
    ['research', { sources: expect.arrayContaining(['packing.md']) }],
    ['invoice-pdf', { number: 'INV-0317', total: 183.5 }],
    ['callback', 'Contract C-76 was signed by ana@example.com. Thank you.'],
  ])('completes %s with no repair', async (workflow, output) => {
    const completed = async () => (await runsOf(workflow)).filter(({ status }) => status === 'COMPLETED');
    await expect.poll(completed, WITHIN).toMatchObject([{ output, mutations: [] }]);
  });

  test('holds a chat of three turns', async () => {
    const longest = async () => (await runsOf('chat'))[0]?.output?.history;
    await expect.poll(longest, WITHIN).toHaveLength(6);
  });

  test('leaves a contract waiting, which a visitor can sign', async () => {
    const { id } = (await runsOf('callback')).find(({ status }) => status === 'WAITING');
    await demo.ask('mutation { sendEvent(input: { name: "signed", key: "C-77", data: { by: "bo" } }) }');
    expect((await demo.reach(id, 'COMPLETED')).output).toContain('signed by bo');
  });

  test('reads 495 of 500 documents, and asks once about the five bad ones', async () => {
    await expect.poll(() => runsOf('documents'), WITHIN).toMatchObject([{ status: 'PAUSED' }]);
    const { escalations } = await demo.ask(
      '{ escalations(filter: { workflow: "documents", status: [OPEN] }) { nodes { id runId nodeId incidentId } } }',
    );
    const bad = [37, 137, 237, 337, 437].map((index) => `read[${index}]/extract`);
    expect(new Set(escalations.nodes.map(({ nodeId }) => nodeId))).toEqual(new Set(bad));
    expect(new Set(escalations.nodes.map(({ incidentId }) => incidentId)).size).toBe(1);
    for (const { id } of escalations.nodes)
      await demo.resolve({ id, action: 'PROVIDE_OUTPUT', output: { lines: [], total: 0 } });
    // The totals run from 145 to 644, and the sound totals of those five would have come to 1,910.
    const output = { invoices: 500, total: 250 * (145 + 644) - 1910 };
    await expect.poll(() => runsOf('documents'), WITHIN).toMatchObject([{ status: 'COMPLETED', output }]);
  });

  test('leaves dead letters whose replay succeeds', async () => {
    await expect.poll(() => existsSync(project.path('demo/.files/rates.json')), WITHIN).toBe(true);
    await demo.ask('mutation { replayDeadLetters(input: { filter: { workflow: "convert" } }) { id } }');
    const recovered = async () =>
      (await demo.ask('{ deadLetters { nodes { recovered } } }')).deadLetters.nodes.map((letter) => letter.recovered);
    await expect.poll(recovered, WITHIN).toEqual([true, true, true]);
  });

  test('has only simulated providers, and traffic that shows when one is broken', async () => {
    const { providers } = await demo.ask('{ providers { name simulated } }');
    expect(providers.map(({ simulated }) => simulated)).toEqual([true, true, true]);
    await demo.ask('mutation { setDemoProvider(name: "anthropic", broken: true) { __typename } }');
    await expect.poll(() => historyOf('anthropic'), WITHIN).toContain('OPEN');
  });

  test('waits out the rate limit, and closes the breaker that the outage opened', async () => {
    await expect.poll(() => strategiesOf('rate-limit'), WITHIN).toEqual(['WAIT']);
    await expect.poll(() => historyOf('openai'), WITHIN).toEqual(['OPEN', 'HALF_OPEN', 'CLOSED']);
  });

  test('stops cleanly, having reported no fault and written nothing to the project', async () => {
    const { code, stderr } = await demo.stop();
    expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringMatching(/^Stopping.*\n$/) });
    expect(existsSync(project.path('.reweave'))).toBe(false);
  });
});

test('the demo removes its temporary data when it stops', async () => {
  const running = scratchProject().start('demo', '--port', '0', '--no-open');
  await running.firstLine();
  const [, data] = /Its data is in (.*)\. Ctrl-C/.exec(running.stdout);
  expect(existsSync(data)).toBe(true);
  expect((await running.stop('SIGINT')).code).toBe(0);
  expect(existsSync(data)).toBe(false);
});
