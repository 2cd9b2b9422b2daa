import { openCatalog, sendEvent } from '@reweave/runtime';
import { expect, onTestFinished, test, vi } from 'vitest';
import { pruneEvents, topicOf } from '../../packages/runtime/src/store/sent-events.ts';
import { claim, decision, stage } from './stage.ts';

const PAID = { nodes: { paid: { wait: { event: 'paid', key: '{{ input.order }}' } } } };

async function waiting(settings = {}) {
  const staged = await stage(settings);
  const { store } = staged;
  const catalog = await openCatalog(staged.settings);
  const row = (id) => store.db.run.findUnique({ where: { id } });
  return {
    ...staged,
    row,
    send: (name, options?) => sendEvent(staged, catalog, name, options),
    released: (id, status = 'WAITING') => expect.poll(() => row(id)).toMatchObject({ status, ownerId: null }),
    output: async (id) => (await staged.reach(id, 'COMPLETED')).head.output,
  };
}

test('one event wakes each run that waits for its key or for any, and no other', async () => {
  const { open, define, send, released, row, output } = await waiting();
  const first = await open();
  await send('paid', { key: '7', data: 'from before the runs' });
  const [keyed, any] = [await define(PAID), await define({ nodes: { paid: { wait: { event: 'paid' } } } })];
  const ids = [
    await first.runs.start(keyed, { input: { order: 7 } }),
    await first.runs.start(keyed, { input: { order: '7' } }),
    await first.runs.start(any),
  ];
  const other = await first.runs.start(keyed, { input: { order: '07' } });
  for (const id of [...ids, other]) await released(id);
  await first.close();
  await send('paid', { key: 7, data: { cents: 9007199254740993n } });
  await open('serve');
  for (const id of ids) expect(await output(id)).toEqual({ paid: { cents: 9007199254740993n } });
  expect(await row(other)).toMatchObject({ status: 'WAITING', fence: 1, wakeAt: null });
});

test('with no owner until after its timeout, a wait takes an event that came in time, and no later one', async () => {
  const { open, define, send, released, row, output } = await waiting();
  const first = await open();
  const workflow = await define({ nodes: { paid: { ...PAID.nodes.paid, timeout: '1h', default: 'unpaid' } } });
  const ids = [];
  for (const order of [1, 2, 3]) ids.push(await first.runs.start(workflow, { input: { order } }));
  for (const id of ids) await released(id);
  await first.close();
  await send('paid', { key: 1, data: 'in time' });
  const { now } = Date;
  const later = vi.spyOn(Date, 'now').mockImplementation(() => now() + 7_200_000);
  onTestFinished(() => later.mockRestore());
  await send('paid', { key: 2, data: 'late' });
  await open('serve');
  expect(await Promise.all(ids.map(output))).toEqual([{ paid: 'in time' }, { paid: 'unpaid' }, { paid: 'unpaid' }]);
  expect(await row(ids[2])).toMatchObject({ fence: 2 });
});

test('early events are taken once each, oldest first, and a repeat is no event', async () => {
  const { open, define, send, service, output } = await waiting();
  const letGo = service.hold('do first');
  const nodes = {
    first: service.act(),
    rounds: { needs: ['first'], wait: { event: 'tick' }, repeat: { until: 'output == 3', max: 9, collect: true } },
  };
  const id = await (await open()).runs.start(await define({ nodes }));
  const sent = [];
  for (const data of [1, 1, 2, 3]) sent.push(await send('tick', { data, idempotencyKey: `tick ${data}` }));
  expect(sent).toEqual([true, false, true, true]);
  await expect(send('tick', { data: 4, idempotencyKey: 'tick 1' })).rejects.toMatchObject({ code: 'CONFLICT' });
  letGo();
  expect(await output(id)).toEqual({ rounds: [1, 2, 3] });
});

test('an event reaches a run that is busy with another step', async () => {
  const { open, define, send, service, store } = await waiting();
  service.hold('do slow');
  const nodes = { ...PAID.nodes, slow: service.act({ idempotent: true }), next: service.act({ needs: ['paid'] }) };
  await (await open()).runs.start(await define({ nodes }), { input: { order: 'A' } });
  await expect.poll(() => store.db.listener.count()).toBe(1);
  await send('paid', { key: 'A' });
  await service.reached('do next');
});

test('an event that comes between the last look and the release leaves the run due', async () => {
  const { open, define, send, row } = await waiting();
  const { runs, store } = await open('command');
  const commit = store.journal.commit.bind(store.journal);
  store.journal.commit = async (take) => {
    const taken = take();
    if (taken.releases) await send('paid', { key: 'A', data: 'just in time' });
    return commit(() => taken);
  };
  const id = await runs.start(await define(PAID), { input: { order: 'A' } });
  await expect.poll(() => row(id)).toMatchObject({ ownerId: null, wakeAt: expect.any(Number) });
  store.journal.commit = commit;
  expect((await runs.rested(id)).head.output).toEqual({ paid: 'just in time' });
});

test('an event whose sender died before waking anyone is delivered by recovery, and kept while a run may take it', async () => {
  const { open, define, store, released, output } = await waiting();
  const id = await (await open('command')).runs.start(await define(PAID), { input: { order: 'A' } });
  await released(id);
  const topics = { topic: topicOf('paid', 'A'), nameTopic: topicOf('paid') };
  await store.db.sentEvent.create({ data: { id: 'e', ...topics, data: '1', at: Date.now(), delivered: false } });
  await pruneEvents(store.database, Date.now() + 1000);
  expect(await (await open()).recovery.bootstrap()).toEqual([id]);
  expect(await output(id)).toEqual({ paid: 1 });
  await pruneEvents(store.database, Date.now() + 1000);
  expect(await store.db.sentEvent.count()).toBe(0);
});

test('a run that was woken before the clock was set back is due for a server that started since', async () => {
  const { open, define, send, released, output, store } = await waiting();
  const first = await open();
  const id = await first.runs.start(await define(PAID), { input: { order: 'A' } });
  await released(id);
  await first.close();
  await send('paid', { key: 'A', data: 1 });
  await store.database.query('UPDATE "Run" SET "wakeAt" = "wakeAt" + 3600000, "updatedAt" = "updatedAt" + 3600000');
  await open('serve');
  expect(await output(id)).toEqual({ paid: 1 });
});

test('so is a waiting run that was handed over before its task was queued', async () => {
  const { open, define, released, store } = await waiting();
  const first = await open();
  const id = await first.runs.start(await define({ nodes: { a: { worker: 'q' } } }));
  await released(id);
  await first.close();
  await store.database.query('DELETE FROM "Task"');
  const ahead = Date.now() + 3_600_000;
  await store.database.query('UPDATE "Run" SET "startedAt" = $1, "wakeAt" = $1, "updatedAt" = $1', ahead);
  await open('serve');
  await expect.poll(() => store.db.task.count()).toBe(1);
});

test('waiting runs take no place and no place in the queue, and a task or a cancel wakes them', async () => {
  const { open, define, released, reach, output, store } = await waiting({ limits: { activeRuns: 1, queuedRuns: 1 } });
  const server = await open('serve');
  const ids = [];
  for (const node of [{ sleep: '3d' }, { sleep: '3d' }, { worker: 'q' }, { worker: 'q' }]) {
    ids.push(await server.runs.start(await define({ nodes: { a: node } })));
    await released(ids.at(-1));
  }
  await server.runs.request(ids[2], { type: 'cancel', by: 'ada' });
  await reach(ids[2], 'CANCELLED');
  const tasks = await claim(server, 'q');
  expect(tasks.map(({ context }) => context.runId)).toEqual([ids[3]]);
  await server.tasks.complete(tasks[0].token, 'done');
  expect(await output(ids[3])).toEqual({ a: 'done' });
  expect(await store.db.run.count({ where: { status: 'WAITING', fence: 1 } })).toBe(2);
});

test("a released run is woken by its task's expiry, and by its timeout", async () => {
  const { open, define, released, reach } = await waiting({ lease: '100ms', retry: { maxWait: '10ms' } });
  const server = await open('serve');
  const silent = await server.runs.start(await define({ nodes: { a: { worker: 'silent' } } }));
  await released(silent);
  await claim(server, 'silent');
  const late = await server.runs.start(
    await define({ repair: 'off', nodes: { a: { worker: 'late', timeout: '300ms' } } }),
  );
  for (const [id, cause] of [
    [silent, 'fell silent'],
    [late, 'passed its timeout'],
  ])
    await expect
      .poll(async () => (await server.store.ledger.read(id)).nodes[0].attempts[0].failure?.message)
      .toContain(cause);
  await reach(silent, 'PAUSED');
});

test('a run that waits for a person is still woken by its other waits', async () => {
  const { open, define, send, released, service, output } = await waiting();
  const server = await open('serve');
  const nodes = {
    ...PAID.nodes,
    gate: { value: 'yes', approve: true },
    task: { needs: ['paid'], worker: 'q' },
    after: service.act({ needs: ['task'] }),
  };
  const id = await server.runs.start(await define({ nodes }), { input: { order: 'A' } });
  await released(id, 'PAUSED');
  await send('paid', { key: 'A' });
  const [{ token }] = await claim(server, 'q');
  await released(id, 'PAUSED');
  await server.tasks.complete(token, 1);
  await service.reached('do after');
  await server.runs.request(id, decision(`${id}.e1`));
  expect(await output(id)).toEqual({ gate: 'yes', after: 'do after' });
});

test('a secret in an event is matched and passed on, and is not stored', async () => {
  const { open, define, send, released, service, settings, store, reach } = await waiting();
  settings.env.PIN = 'pin-81726354';
  const nodes = {
    paid: { wait: { event: 'paid', key: '{{ secrets.PIN }}' } },
    use: { needs: ['paid'], ...service.post('do/use/{{ needs.paid }}') },
  };
  const id = await (await open('serve')).runs.start(await define({ nodes }));
  await released(id);
  await send('paid', { key: '[redacted]', data: 'wrong' });
  await send('paid', { key: settings.env.PIN, data: settings.env.PIN, by: 'ada' });
  await reach(id, 'COMPLETED');
  expect(service.requests.map(({ argument }) => argument)).toEqual([settings.env.PIN]);
  for (const table of ['SentEvent', 'Event', 'Node', 'AuditEntry'])
    expect(JSON.stringify(await store.database.query(`SELECT * FROM "${table}"`))).not.toContain(settings.env.PIN);
});

test('a bad event is refused, and nothing is stored', async () => {
  const { send, store } = await waiting({ limits: { valueBytes: 1024 } });
  for (const [name, options, code] of [
    [' ', {}, 'BAD_USER_INPUT'],
    ['paid', { key: '' }, 'BAD_USER_INPUT'],
    ['paid', { key: {} }, 'BAD_USER_INPUT'],
    ['paid', { idempotencyKey: '' }, 'BAD_USER_INPUT'],
    ['paid', { data: 'x'.repeat(2000) }, 'LIMIT_EXCEEDED'],
  ])
    await expect(send(name, options)).rejects.toMatchObject({ code });
  expect(await store.db.sentEvent.count()).toBe(0);
});
