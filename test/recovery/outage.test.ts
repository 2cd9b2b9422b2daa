// Only the model provider is simulated.
import { breakerRef } from '@reweave/engine';
import { startSimulator } from '@reweave/simulator';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ParkedNodes } from '../../packages/runtime/src/recovery/parked.ts';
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
  // A wave is awaited for one cooldown at most, so a short one would let a slow wave be overtaken.
  const { simulator, runIds, open, read, reach } = await outage(15, { cooldown: '1h' }, () => 'OK');
  const parked = (await Promise.all(runIds.map(read))).flatMap(({ escalations }) => escalations);
  expect(parked).toMatchObject(runIds.map(() => ({ status: 'OPEN', audience: 'INFRASTRUCTURE' })));
  expect(new Set(parked.map(({ incidentId }) => incidentId)).size).toBe(1);

  simulator.mend('simulated');
  const { now } = Date;
  const later = vi.spyOn(Date, 'now').mockImplementation(() => now() + 7_200_000);
  onTestFinished(() => later.mockRestore());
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

test('the parked items of one run resume in waves that keep doubling', async () => {
  const simulator = await startSimulator({ seed: 1, script: () => 'OK' });
  onTestFinished(() => simulator.close());
  const providers = { simulated: { type: 'openai-compatible', baseUrl: simulator.baseUrl('simulated') } };
  const { open, define, store, read } = await stage({ providers });
  const { runs, breakers } = await open();
  const all = { each: Array(255).fill(0), llm: { models: ['simulated/model'], prompt: 'Item {{ index }}.' } };
  const provider = breakerRef('PROVIDER', 'simulated');
  await breakers.set(provider, 'OPEN', { by: 'test', reason: 'It is down.' });
  const runId = await runs.start(await define({ nodes: { all } }));
  await runs.rested(runId);
  const parked = async () => (await read(runId)).escalations.filter(({ status }) => status === 'OPEN').length;

  await breakers.set(provider, 'CLOSED', { by: 'test', reason: 'It is back.' });
  const later = Date.now() + 7_200_000;
  const clock = { now: () => later, steady: () => later };
  const waves = new ParkedNodes({ store, breakers, clock }, runs, 1);
  const left = [await parked()];
  while (left.at(-1) > 0 && left.length < 12) {
    await waves.release();
    await runs.rested(runId);
    left.push(await parked());
  }
  expect(left).toEqual([255, 254, 252, 248, 240, 224, 192, 128, 0]);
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
