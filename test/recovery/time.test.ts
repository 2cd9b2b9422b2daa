// The machine's clock is set forward or back, and servers are away for longer than a claim lasts.
import { setTimeout as sleep } from 'node:timers/promises';
import { breakerRef } from '@reweave/engine';
import { expect, onTestFinished, test, vi } from 'vitest';
import { claim, stage } from './stage.ts';

const HOUR_MS = 3_600_000;

function jump(byMs: number): void {
  const { now } = Date;
  const spy = vi.spyOn(Date, 'now').mockImplementation(() => now() + byMs);
  onTestFinished(() => spy.mockRestore());
}

test.each([HOUR_MS, -HOUR_MS])("a jump of %i ms takes no live owner's run, and no worker's task", async (byMs) => {
  const { open, define, service, store, reach } = await stage({ lease: '2s' });
  const release = service.hold('do a');
  const [owner, other] = [await open('serve'), await open('serve')];
  const runId = await owner.runs.start(
    await define({ nodes: { a: service.act({ undo: service.undo }), b: { worker: 'tasks' } } }),
  );
  const [[{ token }]] = await Promise.all([claim(other, 'tasks'), service.reached('do a')]);
  jump(byMs);
  await sleep(700);
  // Read while the step is in flight, as a run that then only waits for its worker is let go.
  const fences = await store.database.query('SELECT "fence" FROM "Run"');
  release();
  await other.tasks.complete(token, 'done');
  await reach(runId, 'COMPLETED');
  expect([service.seen(), fences]).toEqual([['do a'], [{ fence: 1 }]]);
});

test.each(['goes on', 'is restarted'])('a jump back stalls no retry if the server %s', async (fate) => {
  const { open, define, service, read, reach } = await stage({ retry: { delay: '1s' } });
  service.answer('do a', 500);
  const first = await open('serve');
  const runId = await first.runs.start(await define({ nodes: { a: service.act({ idempotent: true }) } }));
  await expect.poll(async () => (await read(runId)).mutations, { interval: 10 }).toHaveLength(1);
  if (fate === 'is restarted') await first.close();
  jump(-HOUR_MS);
  if (fate === 'is restarted') await open('serve');
  await reach(runId, 'COMPLETED');
  expect(service.seen()).toEqual(['do a', 'do a']);
});

test("a jump back stalls no deadline or cooldown, and does not hasten a later run's deadline", async () => {
  const { open, define, service, read, reach } = await stage({ breaker: { threshold: 1, cooldown: '500ms' } });
  const { runs, breakers } = await open('serve');
  const pause = async (timeout: string) => {
    const nodes = { a: service.act({ approve: true }) };
    const runId = await runs.start(await define({ escalation: { timeout, onTimeout: 'fail' }, nodes }));
    await runs.rested(runId);
    return runId;
  };
  const earlier = await pause('1s');
  const provider = breakerRef('PROVIDER', 'north');
  (await breakers.admit([provider])).permit.fail({ kind: 'SERVER_ERROR', message: 'Down.', breakerId: provider.id });
  jump(-HOUR_MS);
  const later = await pause('10m');
  await reach(earlier, 'FAILED');
  await expect.poll(() => breakers.stateOf(provider.id)).toBe('HALF_OPEN');
  expect((await read(later)).head.status).toBe('PAUSED');
});

test.each(['a server', 'a command'])(
  "a worker's result is taken after an outage, if %s owns the run",
  async (owner) => {
    const { open, define, settings, reach } = await stage({ lease: '400ms' });
    const server = await open('serve');
    const starter = owner === 'a server' ? server : await open();
    const runId = await starter.runs.start(await define({ nodes: { a: { worker: 'tasks' } } }));
    const [{ token }] = await claim(server, 'tasks');
    await server.close();
    await sleep(4 * settings.leaseMs);
    const next = await open('serve');
    await sleep(200);
    await next.tasks.complete(token, 'done');
    expect((await reach(runId, 'COMPLETED')).head.output).toEqual({ a: 'done' });
  },
);

test("a silent worker's result is taken until another worker has the task", async () => {
  const { open, define, store, reach } = await stage({ lease: '300ms' });
  const server = await open('serve');
  const workflow = await define({ nodes: { a: { worker: 'tasks', idempotent: true } } });
  const requeued = () => expect.poll(() => store.db.task.count({ where: { status: 'QUEUED' } })).toBe(1);
  for (const winner of ['slow', 'second']) {
    const runId = await server.runs.start(workflow);
    const [slow] = await claim(server, 'tasks');
    await requeued();
    if (winner === 'second') {
      const [second] = await claim(server, 'tasks');
      await expect(server.tasks.complete(slow.token, 'slow')).rejects.toMatchObject({ code: 'CONFLICT' });
      await server.tasks.complete(second.token, 'second');
    } else {
      await server.tasks.complete(slow.token, 'slow');
    }
    expect((await reach(runId, 'COMPLETED')).head.output).toEqual({ a: winner });
  }
});
