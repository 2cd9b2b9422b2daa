import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { project } from '../files/testing/project.ts';
import { scratchStore } from '../store/testing/scratch-store.ts';
import { openTaskQueue, startExpiringClaims } from '../tasks/index.ts';
import { bench } from './testing/bench.ts';

async function queued(node, lease = '10s') {
  const [store, settings] = [await scratchStore(), await project({ 'reweave.yaml': { lease } }).settings()];
  const tasks = openTaskQueue(store, settings);
  onTestFinished(startExpiringClaims(store, settings, pino({ level: 'silent' })).close);
  const claim = async () =>
    (await tasks.claim({ queue: 'q', max: 1, waitMs: 30_000, by: 'w', signal: new AbortController().signal }))[0];
  return { ...(await bench({ worker: 'q', ...node }, { services: { tasks } })), tasks, claim };
}

test('each try of a worker step is a task of its own, and a resumed try finds its result', async () => {
  const { perform, tasks, claim } = await queued({ with: { n: 1 } });
  const first = perform();
  const task = await claim();
  await tasks.fail(task.token, { message: 'm', kind: 'RATE_LIMIT' });
  expect((await first).failure).toEqual({ kind: 'RATE_LIMIT', message: 'm', didNothing: true });

  const second = perform({ attempt: 2 });
  const retry = await claim();
  expect(retry.context).toEqual({ ...task.context, with: { n: 1 }, attempt: 2 });
  await tasks.complete(retry.token, 'done', { tone: 1 });
  expect(await second).toMatchObject({ type: 'output', output: 'done', scores: { tone: 1 } });
  expect(await perform({ attempt: 2 })).toEqual(await second);
});

test('a task that nobody claimed did nothing', async () => {
  const { perform } = await queued({ timeout: '50ms' });
  expect((await perform()).failure).toMatchObject({
    didNothing: true,
    message: expect.stringMatching(/No worker of the queue q/),
  });
});

test('a task whose worker fell silent has an unknown outcome', async () => {
  const { perform, claim } = await queued({}, '50ms');
  const [{ failure }] = await Promise.all([perform(), claim()]);
  expect(failure).toEqual({ kind: 'OUTCOME_UNKNOWN', message: expect.stringMatching(/fell silent/) });
});
