import { pino } from 'pino';
import { describe, expect, onTestFinished, test } from 'vitest';
import { HANDOVER } from '../actions/performer.ts';
import { loadSettings } from '../settings/index.ts';
import { pruneTasks } from '../store/tasks.ts';
import { scratchDirectory, scratchStore } from '../store/testing/scratch-store.ts';
import { ScriptedRun } from '../store/testing/scripted-run.ts';
import { startExpiringClaims } from './expiry.ts';
import { openTaskQueue } from './queue.ts';
import { listWorkerQueues } from './worker-queues.ts';

const never = new AbortController().signal;
const order = (id = 'a') => ({ id, queue: 'maths', runId: 'run', fence: 0, context: { id } });
const poll = (more = {}) => ({ queue: 'maths', max: 1, waitMs: 30_000, by: 'py', signal: never, ...more });

/** The run's owner and the server share nothing but the database. */
async function twoProcesses(config = {}) {
  const settings = await loadSettings({ directory: scratchDirectory(), config, env: {} });
  const [store, other] = [await scratchStore(settings), await scratchStore(settings)];
  onTestFinished(startExpiringClaims(other, settings, pino({ level: 'silent' })).close);
  return { store, owner: openTaskQueue(store, settings), server: openTaskQueue(other, settings) };
}

test('a waiting worker gets a task from another process, and its answer goes back', async () => {
  const { owner, server } = await twoProcesses();
  const claiming = server.claim(poll());
  const result = owner.dispatch(order(), never);
  const [task] = await claiming;
  expect(task.context).toEqual({ id: 'a' });
  await server.complete(task.token, 49, { accuracy: 0.5 });
  expect(await result).toEqual({ type: 'completed', output: 49, scores: { accuracy: 0.5 } });
});

test('a large value that many tasks hold is stored once, and each worker gets it whole', async () => {
  const { store, owner, server } = await twoProcesses();
  const input = { text: 'x'.repeat(10_000) };
  const results = ['a', 'b'].map((id) => owner.dispatch({ ...order(id), context: { input } }, never));
  await expect.poll(() => store.db.task.count()).toBe(2);
  expect(await store.db.value.count()).toBe(1);
  expect(JSON.stringify(await store.db.task.findMany())).not.toContain(input.text);
  const tasks = await server.claim(poll({ max: 2 }));
  expect(tasks.map(({ context }) => context)).toEqual([{ input }, { input }]);
  for (const { token } of tasks) await server.complete(token, 1);
  await Promise.all(results);
});

test('workers that race get each task once', async () => {
  const { store, owner, server } = await twoProcesses();
  const ids = Array.from({ length: 12 }, (_, index) => `t${index}`);
  const results = ids.map((id) => owner.dispatch(order(id), new AbortController().signal));
  await expect.poll(() => store.db.task.count()).toBe(12);
  const claims = await Promise.all(
    [owner, server, owner, server].map((side) => side.claim(poll({ max: 12, waitMs: 0 }))),
  );
  expect(
    claims
      .flat()
      .map(({ context }) => context.id)
      .sort(),
  ).toEqual([...ids].sort());
  for (const { token, context } of claims.flat()) await server.fail(token, { message: context.id });
  expect((await Promise.all(results)).map(({ failure }) => failure.message)).toEqual(ids);
});

describe('an answer is refused', () => {
  test('if it is repeated, and the first stands', async () => {
    const { owner, server } = await twoProcesses();
    const result = owner.dispatch(order(), never);
    const [{ token }] = await server.claim(poll());
    await server.complete(token, 1);
    await expect(server.complete(token, 2)).rejects.toMatchObject({
      code: 'CONFLICT',
      message: expect.stringContaining('already'),
    });
    await expect(server.fail(token, {})).rejects.toMatchObject({ code: 'CONFLICT' });
    expect(await result).toMatchObject({ output: 1 });
  });

  test('if it is late and the run wants the work no more', async () => {
    const { owner, server } = await twoProcesses({ lease: '100ms' });
    const result = owner.dispatch(order(), never);
    const [{ token }] = await server.claim(poll());
    expect(await result).toEqual({ type: 'expired' });
    expect(await server.heartbeat(token)).toBe(false);
    await expect(server.complete(token, 1)).rejects.toThrow(/expired/);
    expect(await server.claim(poll({ waitMs: 0 }))).toEqual([]);
  });

  test('if it is malformed or too large, and the claim stands', async () => {
    const { owner, server } = await twoProcesses({ limits: { valueBytes: 1024 } });
    const result = owner.dispatch(order(), never);
    const [{ token }] = await server.claim(poll());
    await expect(server.complete('guess', 1)).rejects.toMatchObject({ code: 'NOT_FOUND' });
    await expect(server.complete(token, 1, { accuracy: 90 })).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
    await expect(server.complete(token, 'x'.repeat(2000))).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
    await server.complete(token, null);
    expect(await result).toEqual({ type: 'completed', output: null });
  });
});

test('a heartbeat moves the end of a claim', async () => {
  const { store, owner, server } = await twoProcesses();
  const result = owner.dispatch(order(), never);
  const [{ token }] = await server.claim(poll());
  const soon = Date.now() + 20_000;
  await store.db.task.updateMany({ data: { expiresAt: soon } });
  expect(await server.heartbeat(token)).toBe(true);
  expect((await store.db.task.findFirst()).expiresAt).toBeGreaterThan(soon);
  await server.complete(token, 1);
  await result;
});

test('a withdrawn task says whether a worker had it', async () => {
  const { store, owner, server } = await twoProcesses();
  const stop = new AbortController();
  const held = owner.dispatch(order('held'), stop.signal);
  const [{ token }] = await server.claim(poll());
  const queued = owner.dispatch(order('queued'), stop.signal);
  await expect.poll(() => store.db.task.count()).toBe(2);
  stop.abort();
  expect(await held).toEqual({ type: 'withdrawn', claimed: true });
  expect(await queued).toEqual({ type: 'withdrawn', claimed: false });
  await expect(server.complete(token, 1)).rejects.toThrow(/withdrawn/);
  expect(await server.claim(poll({ waitMs: 0 }))).toEqual([]);
});

test('an answer that comes between two owners reaches the second', async () => {
  const { owner, server } = await twoProcesses();
  const stop = new AbortController();
  const first = owner.dispatch(order(), stop.signal);
  const [{ token }] = await server.claim(poll());
  stop.abort(HANDOVER);
  await first;
  await server.complete(token, 'done');
  expect(await server.dispatch(order(), never)).toEqual({ type: 'completed', output: 'done' });
});

test("a task that only a run's earlier owner wanted is given to nobody", async () => {
  const { store, server } = await twoProcesses();
  const task = { id: 'old', queue: 'maths', runId: 'run', fence: 7, context: '{}', status: 'QUEUED', queuedAt: 1 };
  await store.db.task.create({ data: task });
  expect(await server.claim(poll({ waitMs: 0 }))).toEqual([]);
});

test('an owner that has lost its run cannot queue a task that its successor withdrew', async () => {
  const { store, owner, server } = await twoProcesses();
  const run = new ScriptedRun(store);
  await run.commit();
  const [frozen, cancel] = [new AbortController(), new AbortController()];
  const stale = { ...order(), runId: run.id, fence: run.fence };
  const fence = await store.ledger.claim(run.id, 'successor', 'owner');
  const successors = server.dispatch({ ...stale, fence }, cancel.signal);
  await expect.poll(() => store.db.task.count()).toBe(1);
  cancel.abort();
  expect(await successors).toEqual({ type: 'withdrawn', claimed: false });

  const woken = owner.dispatch(stale, frozen.signal);
  expect(await server.claim(poll({ waitMs: 300 }))).toEqual([]);
  frozen.abort(HANDOVER);
  await woken;
  expect(await store.db.task.count()).toBe(0);
});

test('a poll ends when its worker goes', async () => {
  const { server } = await twoProcesses();
  expect(await server.claim(poll({ waitMs: 3_600_000, signal: AbortSignal.timeout(20) }))).toEqual([]);
});

test('a queue with tasks and no worker is unattended, until one polls', async () => {
  const { store, owner, server } = await twoProcesses();
  const result = owner.dispatch(order(), never);
  await expect.poll(() => listWorkerQueues(store)).toMatchObject([{ name: 'maths', queued: 1, unattended: true }]);
  const [{ token }] = await server.claim(poll());
  expect(await listWorkerQueues(store)).toMatchObject([
    { queued: 0, claimed: 1, lastPolledBy: 'py', unattended: false },
  ]);
  await server.complete(token, 1);
  await result;
  await pruneTasks(store, Date.now() + 3_600_000);
  expect([await store.db.task.count(), await listWorkerQueues(store)]).toEqual([0, []]);
});
