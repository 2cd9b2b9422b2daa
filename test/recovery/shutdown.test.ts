import { nodeStatusOf } from '@reweave/engine';
import { expect, test } from 'vitest';
import { claim, decision, stage } from './stage.ts';

test('a shutdown waits for an unsafe step, hands a safe one over, and aborts nothing', async () => {
  const { open, define, service, read, reach } = await stage();
  const [releaseUnsafe, releaseSafe] = [service.hold('do unsafe'), service.hold('do safe')];
  const nodes = {
    unsafe: service.act(),
    safe: service.act({ idempotent: true }),
    next: service.act({ needs: ['unsafe'] }),
  };
  const workflow = await define({ onCrash: 'abort', nodes });
  const first = await open();
  const runId = await first.runs.start(workflow);
  await Promise.all([service.reached('do unsafe'), service.reached('do safe')]);
  const closing = first.close();
  await expect(first.runs.start(workflow)).rejects.toMatchObject({ code: 'UNAVAILABLE' });
  const statuses = async () => (await read(runId)).nodes.map(nodeStatusOf);
  await expect.poll(statuses).toEqual(['RUNNING', 'PENDING', 'PENDING']);
  releaseUnsafe();
  await closing;
  expect(await statuses()).toEqual(['COMPLETED', 'PENDING', 'PENDING']);
  releaseSafe();
  await open('serve');
  expect((await reach(runId, 'COMPLETED')).deadLetters).toEqual([]);
  expect(service.seen().sort()).toEqual(['do next', 'do safe', 'do safe', 'do unsafe']);
});

test("a worker's task is handed over, and its answer reaches the next owner", async () => {
  const { open, define, reach } = await stage();
  const first = await open();
  const runId = await first.runs.start(await define({ nodes: { a: { worker: 'tasks' } } }));
  const [{ token }] = await claim(first, 'tasks');
  await first.close();
  const second = await open('serve');
  await second.tasks.complete(token, 'done');
  const { head, nodes } = await reach(runId, 'COMPLETED');
  expect([head.output, nodes[0].tries]).toEqual([{ a: 'done' }, 1]);
});

test('an undo that waits for a worker does not hold up a shutdown, and is done afterwards', async () => {
  const { open, define, service, store, reach } = await stage();
  const nodes = { a: service.act({ undo: { worker: 'undos' } }), b: service.act({ needs: ['a'], approve: true }) };
  const first = await open();
  const runId = await first.runs.start(await define({ nodes }));
  await first.runs.rested(runId);
  await first.runs.request(runId, { type: 'cancel', by: 'ada' });
  await expect.poll(() => store.database.query('SELECT 1 FROM "Task"')).toHaveLength(1);
  await first.close();
  const second = await open();
  await second.recovery.bootstrap();
  await second.tasks.complete((await claim(second, 'undos'))[0].token, null);
  const { nodes: ended, deadLetters } = await reach(runId, 'CANCELLED');
  expect([nodeStatusOf(ended[0]), deadLetters]).toEqual(['COMPENSATED', []]);
});

test('a decision whose check a shutdown cuts short is not taken for a bad output', async () => {
  const { open, define, service, read } = await stage();
  service.answer('do a', 400);
  service.hold('check a');
  const first = await open();
  const runId = await first.runs.start(await define({ nodes: { a: service.act({ check: service.post('check/a') }) } }));
  await first.runs.rested(runId);
  const supplied = decision(`${runId}.e1`, 'ada', { action: 'PROVIDE_OUTPUT', output: 1 });
  const refused = expect(first.runs.request(runId, supplied)).rejects.toMatchObject({ code: 'UNAVAILABLE' });
  await service.reached('check a');
  await Promise.all([first.close(), refused]);
  expect((await read(runId)).escalations).toMatchObject([{ status: 'OPEN' }]);
});

test('SIGTERM waits no longer than `drain`, and leaves what it cut off to the crash rules', async () => {
  const { open, launch, service, reach } = await stage({ drain: '300ms' });
  service.hold('do a');
  const { owner, runId } = await launch({ nodes: { a: service.act({ undo: service.undo }) } });
  await service.reached('do a');
  expect(await owner.stop('SIGTERM')).toMatchObject({ code: 143, stderr: expect.stringContaining('`drain`') });
  await open('serve');
  await reach(runId, 'FAILED');
  expect(service.seen()).toEqual(['do a', 'undo a']);
});
