import { expect, onTestFinished, test } from 'vitest';
import { createRuntime } from '../../apps/cli/src/library.ts';
import { scratchProject } from '../support/index.ts';

const by = 'ana';
const LIMIT = { runs: 1, key: '{{ input.customer }}' };
const GATED = { limit: LIMIT, nodes: { go: { wait: { event: 'go', key: '{{ input.id }}' } } } };

async function open(project, options = {}) {
  const runtime = await createRuntime({ directory: project.directory, ...options });
  onTestFinished(() => runtime.close());
  return runtime;
}

test('runs with one key take turns in the order that they came, whichever runtime started them', async () => {
  const project = scratchProject({ 'workflows/flow.yaml': { ...GATED, limit: { ...LIMIT, runs: 2 } } });
  const runtimes = [await open(project), await open(project)];
  const ids = {};
  for (const [place, id] of ['a1', 'a2', 'a3', 'a4', 'a5', 'b1'].entries())
    ids[id] = await runtimes[place % 2].runs.start('flow', { input: { id, customer: id[0] } });
  const [{ runs, events }] = runtimes;
  const inLine = async () => {
    const rested = await Promise.all(Object.values(ids).map((id) => runs.wait(id)));
    return rested.filter(({ awaitsTurn }) => awaitsTurn).map(({ input }) => input.id);
  };
  expect(await inLine()).toEqual(['a3', 'a4', 'a5']);
  expect(await runs.get(ids.a3)).toMatchObject({ status: 'WAITING', nodes: [{ status: 'PENDING' }] });
  await runs.cancel(ids.a3, { by });
  expect(await inLine()).toEqual(['a4', 'a5']);
  await events.send('go', { key: 'a2' });
  expect(await inLine()).toEqual(['a5']);
  await runs.cancel(ids.a1, { by });
  expect(await inLine()).toEqual([]);
});

test('whoever waits for a run drives those ahead of it, and waiting is not charged to its time', async () => {
  const project = scratchProject({ 'workflows/flow.yaml': { ...GATED, budget: { time: '1m' } } });
  const first = await open(project);
  const ids = [];
  for (const id of [1, 2, 3]) ids.push(await first.runs.start('flow', { input: { id, customer: 'a' } }));
  await first.close();
  const { runs, events } = await open(project);
  for (const key of [3, 2, 1]) await events.send('go', { key });
  expect((await runs.wait(ids[2])).status).toBe('COMPLETED');
  const ends = await Promise.all(ids.map(async (id) => (await runs.get(id)).finishedAt));
  expect(ends).toEqual(ends.toSorted());
});

test('an input that gives no key starts nothing, and a repeated start takes no second place', async () => {
  const { runs, events } = await open(scratchProject({ 'workflows/flow.yaml': GATED }));
  await expect(runs.start('flow', { input: { id: 1 } })).rejects.toThrow(/no key for the limit.*input\.customer/);
  const start = (id) => runs.start('flow', { input: { id, customer: 'a' }, idempotencyKey: `k${id}` });
  await Promise.all([start(1), start(1)]);
  const next = await start(2);
  await events.send('go', { key: 1 });
  expect(await runs.wait(next)).toMatchObject({ awaitsTurn: false });
});

test('a replay waits its turn too', async () => {
  const flow = { limit: { runs: 1 }, nodes: { ask: { run: ['true'], approve: true } } };
  const { runs, escalations, deadLetters } = await open(scratchProject({ 'workflows/flow.yaml': flow }));
  const failed = await runs.wait(await runs.start('flow'));
  const holder = await runs.start('flow');
  await escalations.resolve(failed.escalations[0].id, { by, action: 'ABORT' });
  expect((await runs.wait(holder)).status).toBe('PAUSED');
  const replayed = deadLetters.replay({ ids: (await deadLetters.readEntries()).map(({ id }) => id), by });
  const replayId = async () => (await deadLetters.readEntries())[0].replayRunId;
  await expect.poll(replayId).toBeTruthy();
  expect(await runs.wait(await replayId())).toMatchObject({ awaitsTurn: true });
  await runs.cancel(holder, { by });
  expect(await replayed).toMatchObject({ waiting: 1 });
});

test('an embedded runtime fires schedules only if it does the background work', async () => {
  const flow = { triggers: [{ schedule: '* * * * * *' }], nodes: { one: { value: 1 } } };
  const project = scratchProject({ 'workflows/flow.yaml': flow });
  const { triggers, runs } = await open(project);
  const runId = await triggers.runNow('flow', { by });
  expect(await runs.wait(runId)).toMatchObject({ status: 'COMPLETED', startedBy: by });
  const firings = async () => (await triggers.list())[0].firings;
  expect(await firings()).toMatchObject([{ runId }]);
  await open(project, { background: true });
  await expect.poll(async () => (await firings())[0]).toMatchObject({ outcome: 'STARTED', by: null });
  expect((await triggers.pause('flow', { by })).schedule.pausedBy).toBe(by);
});

test('a line takes as many as `limits.queuedRuns`, and keeps no other key out', async () => {
  const project = scratchProject({ 'workflows/flow.yaml': GATED, 'reweave.yaml': { limits: { queuedRuns: 2 } } });
  const { runs } = await open(project);
  const start = (id, customer = 'a') => runs.start('flow', { input: { id, customer }, idempotencyKey: `k${id}` });
  const first = await start(1);
  const burst = await Promise.allSettled([2, 3, 4, 5].map((id) => start(id)));
  expect(burst.map(({ reason }) => reason?.code)).toEqual([undefined, undefined, 'LIMIT_EXCEEDED', 'LIMIT_EXCEEDED']);
  expect(await start(1)).toBe(first);
  expect(await runs.wait(await start(6, 'b'))).toMatchObject({ awaitsTurn: false });
  await runs.cancel(first, { by });
  await runs.wait(first);
  expect(await runs.wait(await start(4))).toMatchObject({ awaitsTurn: true });
});
