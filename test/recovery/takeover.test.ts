import { setTimeout as sleep } from 'node:timers/promises';
import { verifyRun } from '@reweave/runtime';
import { expect, onTestFinished, test, vi } from 'vitest';
import { RecoveryBootstrapper } from '../../packages/runtime/src/recovery/bootstrapper.ts';
import { SYSTEM_CLOCK } from '../../packages/runtime/src/run/clock.ts';
import { DriverPool } from '../../packages/runtime/src/run/driver-pool.ts';
import { PATIENCE_MS } from '../../packages/runtime/src/run/flights.ts';
import { allowTampering } from '../../packages/runtime/src/store/testing/scratch-store.ts';
import { claim, decision, LONG_LEASE, stage } from './stage.ts';

test('a retry carries the same idempotency key, after a failure and after a crash', async () => {
  const { open, launch, service, reach } = await stage();
  service.answer('do b', 500, 500);
  const release = service.hold('do b');
  const { owner, runId } = await launch({
    nodes: { a: service.act(), b: service.act({ needs: ['a'], idempotent: true }) },
  });
  await service.reached('do b');
  await owner.stop('SIGKILL');
  release();
  await open('serve');
  const { deadLetters } = await reach(runId, 'COMPLETED');
  expect(service.seen()).toEqual(['do a', 'do b', 'do b', 'do b']);
  expect(new Set(service.requests.map(({ key }) => key)).size).toBe(2);
  expect(deadLetters).toMatchObject([{ recovered: true, context: { interrupted: ['b'] } }]);
});

test('a step that blocks the event loop keeps its lease', async () => {
  const { project, settings, open, launch, store, reach } = await stage();
  const block = `import { existsSync, writeFileSync } from 'node:fs';
    export default () => {
      writeFileSync('blocking', 'yes');
      while (!existsSync('enough')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    };`;
  project.write('workflows/block.mjs', block);
  await open('serve');
  const { runId } = await launch({ nodes: { a: { call: './block.mjs' } } });
  await expect.poll(() => project.read('blocking')).toBe('yes');
  await sleep(2 * settings.leaseMs);
  project.write('enough', '');
  await reach(runId, 'COMPLETED');
  expect(await store.database.query('SELECT "fence" FROM "Run"')).toEqual([{ fence: 1 }]);
});

test('the children of an owner that has lost its lease are ended before their work is undone', async () => {
  const { project, open, launch, freeze, reach } = await stage();
  const undo = { run: 'echo "[$(ps -o stat= -p "$(cat child)")]" > found' };
  // Its input comes only once it has been noted as a child.
  const run = 'cat > /dev/null; sleep 600 & echo $! > child; wait';
  const { owner, runId } = await launch({ nodes: { a: { run, undo } } });
  await expect.poll(() => project.read('workflows/child')).toMatch(/\d\n/);
  // A killed owner's watchdog would end them by itself. A frozen one leaves them to its successor.
  await freeze(owner);
  await open('serve');
  await reach(runId, 'FAILED');
  expect(project.read('workflows/found')).toMatch(/^\[(Z.*)?\]/);
});

test('`onCrash: abort` undoes a run that could have gone on, with the task that a worker holds', async () => {
  const { open, launch, service, reach } = await stage();
  const { undo } = service;
  const runtime = await open();
  // A run that waits only for its task has no owner to lose.
  service.hold('do c');
  const c = service.act({ needs: ['a'], idempotent: true });
  const { owner, runId } = await launch({
    onCrash: 'abort',
    nodes: { a: service.act({ undo }), b: { needs: ['a'], worker: 'tasks', undo }, c },
  });
  const [task] = await claim(runtime, 'tasks');
  await service.reached('do c');
  await owner.stop('SIGKILL');
  expect(await runtime.recovery.bootstrap()).toEqual([runId]);
  expect((await reach(runId, 'FAILED')).head.failureReason).toContain('onCrash: abort');
  expect(service.seen()).toEqual(['do a', 'do c', 'undo b', 'undo a']);
  await expect(runtime.tasks.complete(task.token, 'late')).rejects.toMatchObject({ code: 'CONFLICT' });
});

test("a worker's task that was being called off when its owner died is undone", async () => {
  // The owner's patience with the worker never runs out, so it cannot finish calling the task off.
  const { after } = SYSTEM_CLOCK;
  const timers = vi
    .spyOn(SYSTEM_CLOCK, 'after')
    .mockImplementation((delayMs, callback) => (delayMs === PATIENCE_MS ? () => {} : after(delayMs, callback)));
  onTestFinished(() => timers.mockRestore());
  const { open, define, service, store } = await stage(LONG_LEASE);
  const owner = await open();
  const nodes = { a: service.act({ idempotent: true }), b: { needs: ['a'], worker: 'tasks', undo: service.undo } };
  const runId = await owner.runs.start(await define({ nodes }));
  await claim(owner, 'tasks');
  await owner.runs.request(runId, { type: 'flag', nodeId: 'a', by: 'ada', reason: 'Wrong' });
  await owner.runs.request(runId, decision(`${runId}.e1`, 'ada', { action: 'PROVIDE_OUTPUT', output: 'right' }));
  const { ownerId } = await store.db.run.findUniqueOrThrow({ where: { id: runId } });
  const { state } = await store.ledger.load(runId);
  expect([ownerId, state.nodes.get('b').unwanted?.type, service.seen()]).toEqual([
    expect.any(String),
    'perform',
    ['do a'],
  ]);
  await store.ledger.claim(runId, 'one that has died since', ownerId);
  const successor = await open();
  expect(await successor.recovery.bootstrap()).toEqual([runId]);
  const [{ context }] = await claim(successor, 'tasks');
  expect([context.needs, service.seen()]).toEqual([{ a: 'right' }, ['do a', 'undo b']]);
});

test('a damaged log is recovered from its checkpoint, else aborted and undone, and touches no other run', async () => {
  const { open, define, service, store, reach } = await stage();
  const step = (verb) => service.post(`${verb}/{{ nodeId }}/{{ runId }}`);
  const nodes = {
    a: { ...step('do'), undo: step('undo') },
    b: { ...step('do'), needs: ['a'], idempotent: true },
    c: { worker: 'tasks', needs: ['b'] },
  };
  const workflow = await define({ nodes });
  const first = await open();
  const [sound, badLog, badBoth] = await Promise.all([1, 2, 3].map(() => first.runs.start(workflow)));
  await expect.poll(() => store.database.query('SELECT 1 FROM "Task"')).toHaveLength(3);
  await first.close();
  await allowTampering(store);
  const edit = (table, column) => `UPDATE "${table}" SET "${column}" = replace("${column}", 'do b', 'edited')`;
  await store.database.query(`${edit('Event', 'data')} WHERE "runId" IN ($1, $2)`, badLog, badBoth);
  await store.database.query(`${edit('Node', 'record')} WHERE "runId" = $1`, badBoth);

  const second = await open();
  await second.recovery.bootstrap();
  expect((await reach(badBoth, 'FAILED')).deadLetters).toMatchObject([{ context: { strategy: 'ABORT' } }]);
  for (let done = 0; done < 2; ) {
    for (const { token, context } of await claim(second, 'tasks')) {
      await second.tasks.complete(token, context.needs.b);
      done += 1;
    }
  }
  expect(await reach(badLog, 'COMPLETED')).toMatchObject({
    head: { output: { c: 'do b' } },
    deadLetters: [{ recovered: true, context: { strategy: 'CHECKPOINT' } }],
  });
  expect((await reach(sound, 'COMPLETED')).deadLetters).toEqual([]);
  expect(service.requests.slice(6)).toMatchObject([{ name: 'undo a', argument: badBoth }]);
  const verdicts = await Promise.all([sound, badLog, badBoth].map((runId) => verifyRun(store, runId)));
  expect(verdicts.map(({ intact }) => intact)).toEqual([true, false, false]);
});

test('an owner that only waits finds out that its run was taken, and lets it go', async () => {
  const { open, define, service, store } = await stage({ lease: '300ms' });
  service.hold('do a');
  const server = await open('serve');
  const runId = await server.runs.start(await define({ nodes: { a: service.act({ idempotent: true }) } }));
  await service.reached('do a');
  const { ownerId } = await store.db.run.findUniqueOrThrow({ where: { id: runId } });
  await store.ledger.claim(runId, 'one that has died since', ownerId);
  await expect.poll(service.seen).toEqual(['do a', 'do a']);
});

test('a supplied output whose check is out when the run is taken is checked again by the next owner', async () => {
  const { open, define, service, store, reach } = await stage({ lease: '300ms' });
  service.answer('do a', 500);
  const server = await open('serve');
  const runId = await server.runs.start(await define({ nodes: { a: service.act({ check: { worker: 'checks' } }) } }));
  const [{ id }] = (await reach(runId, 'PAUSED')).escalations;
  const supplying = server.runs.request(runId, decision(id, 'ada', { action: 'PROVIDE_OUTPUT', output: 1 }));
  await expect.poll(() => store.db.task.count()).toBe(1);
  const { ownerId } = await store.db.run.findUniqueOrThrow({ where: { id: runId } });
  await store.ledger.claim(runId, 'one that has died since', ownerId);
  const [{ token }] = await claim(server, 'checks');
  await server.tasks.complete(token, { pass: true });
  await supplying;
  expect((await reach(runId, 'COMPLETED')).head.output).toEqual({ a: 1 });
});

test('a run that was left to another version of the program is forgotten once it has ended or been removed', async () => {
  const { open, define, store, settings, reach } = await stage();
  const runtime = await open();
  const ended = await runtime.runs.start(await define({ nodes: { a: { value: 1 } } }));
  const paused = await runtime.runs.start(await define({ nodes: { a: { value: 1, approve: true } } }));
  await Promise.all([reach(ended, 'COMPLETED'), reach(paused, 'PAUSED')]);
  await runtime.close();
  const drivers = new DriverPool({ store, settings, clock: SYSTEM_CLOCK }, { ownerId: 'another' }, { capacity: 1 });
  for (const runId of [ended, paused, 'removed']) drivers.unfit.add(runId);
  await new RecoveryBootstrapper(drivers).sweep();
  expect([...drivers.unfit]).toEqual([paused]);
});
