// Only the model provider is simulated.
import { startSimulator } from '@reweave/simulator';
import { expect, onTestFinished, test } from 'vitest';
import { stage } from './stage.ts';

async function outage(count: number, breaker: object, script) {
  const simulator = await startSimulator({ seed: 1, script });
  onTestFinished(() => simulator.close());
  const providers = { simulated: { type: 'openai-compatible', baseUrl: simulator.baseUrl('simulated') } };
  const staged = await stage({ providers, breaker });
  const workflow = await staged.define({
    nodes: { a: { llm: { models: ['simulated/model'], prompt: 'Run {{ input.n }}.' } } },
  });
  simulator.break('simulated', 'overload');
  const first = await staged.open();
  const runIds = [];
  while (runIds.length < count) {
    runIds.push(await first.runs.start(workflow, { input: { n: runIds.length } }));
    await first.runs.rested(runIds.at(-1));
  }
  await first.close();
  return { ...staged, simulator, workflow, runIds };
}

test('an outage parks many runs under one incident, and they resume by themselves, a few more each time', async () => {
  const { simulator, runIds, open, read, reach } = await outage(15, { cooldown: '1s' }, () => 'OK');
  const parked = (await Promise.all(runIds.map(read))).flatMap(({ escalations }) => escalations);
  expect(parked).toMatchObject(runIds.map(() => ({ status: 'OPEN', audience: 'INFRASTRUCTURE' })));
  expect(new Set(parked.map(({ incidentId }) => incidentId)).size).toBe(1);

  simulator.mend('simulated');
  await open('serve');
  const tries = [];
  for (const runId of runIds) {
    const { escalations, nodes } = await reach(runId, 'COMPLETED');
    expect(escalations).toMatchObject([{ status: 'RESOLVED', resolution: { by: 'reweave' } }]);
    tries.push(nodes[0].attempts.at(-1));
  }
  // Waves of 1, 2, 4 and 8 at most: none starts before one of the wave before it has passed.
  const starts = tries.map(({ startedAt }) => startedAt).sort();
  const ends = tries.map(({ finishedAt }) => finishedAt).sort();
  for (const firstOfWave of [1, 3, 7]) expect(starts[firstOfWave]).toBeGreaterThanOrEqual(ends[firstOfWave >> 1]);
});

test('a parked node that can never pass does not hold up the rest of its incident', async () => {
  const script = ({ prompt }) => (prompt.includes('Run 0.') ? { fault: 'overload' } : 'OK');
  const { simulator, runIds, open, read, reach } = await outage(4, { cooldown: '300ms' }, script);
  simulator.mend('simulated');
  await open('serve');
  for (const runId of runIds.slice(1)) await reach(runId, 'COMPLETED');
  expect((await read(runIds[0])).escalations).toMatchObject([{ status: 'OPEN' }]);
});

test('a parked node whose budget runs out asks for more, and no longer waits for its provider', async () => {
  const { open, define, service, read } = await outage(2, { cooldown: '300ms' }, () => 'OK');
  service.hold('do slow');
  const nodes = { a: { llm: { models: ['simulated/model'], prompt: 'Hello.' } }, slow: service.act() };
  const { runs } = await open('serve');
  const runId = await runs.start(await define({ budget: { time: '2s' }, nodes }));
  await expect
    .poll(async () => (await read(runId)).escalations.filter(({ status }) => status === 'OPEN'))
    .toMatchObject([{ kind: 'BUDGET' }]);
});

test('an open breaker survives a restart, and spares its provider the next run', async () => {
  const { simulator, workflow, open, reach } = await outage(2, { cooldown: '1h' }, () => 'OK');
  const calls = simulator.calls.length;
  const { runs, breakers } = await open('serve');
  const { escalations } = await reach(await runs.start(workflow, { input: { n: 2 } }), 'PAUSED');
  expect([breakers.stateOf('provider:simulated'), simulator.calls.length]).toEqual(['OPEN', calls]);
  expect(escalations).toMatchObject([{ parkedOn: ['provider:simulated'] }]);
});
