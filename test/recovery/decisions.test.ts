import { expect, test } from 'vitest';
import { decision, LONG_LEASE, stage } from './stage.ts';

test('finished work never runs again, however often a run pauses or restarts', async () => {
  const { open, define, service, read } = await stage();
  const gated = (need: string) => service.act({ needs: [need], approve: true });
  let runtime = await open();
  const runId = await runtime.runs.start(
    await define({ nodes: { a: service.act(), b: gated('a'), c: gated('b'), d: gated('c') } }),
  );
  for (const escalation of ['e1', 'e2', 'e3']) {
    await runtime.runs.rested(runId);
    await runtime.close();
    runtime = await open('serve');
    await runtime.runs.request(runId, decision(`${runId}.${escalation}`));
  }
  await runtime.runs.rested(runId);
  expect([(await read(runId)).head.status, service.seen()]).toEqual(['COMPLETED', ['do a', 'do b', 'do c', 'do d']]);
});

test('of two simultaneous decisions in two processes one wins, whether the run is at rest or at work', async () => {
  const { project, open, define, service, reach, read } = await stage(LONG_LEASE);
  const atRest = await define({ nodes: { pay: service.act({ approve: true }) } });
  const atWork = await define({ nodes: { pay: service.act({ approve: true }), slow: service.act() } });
  const release = service.hold('do slow');
  const [{ runs }, served] = await Promise.all([open(), project.serve()]);
  const runIds = [];
  for (const workflow of [atRest, atWork, atRest, atWork, atRest, atRest]) {
    const runId = await runs.start(workflow);
    const id = `${runId}.e1`;
    await expect.poll(async () => (await read(runId)).escalations).toHaveLength(1);
    // The request over HTTP needs a head start to have a chance.
    const here = new Promise((resolve) => setTimeout(resolve, 4 * runIds.push(runId)));
    const results = await Promise.allSettled([
      served.resolve({ id, action: 'APPROVE' }),
      here.then(() => runs.request(runId, decision(id))),
    ]);
    const { by } = (await read(runId)).escalations[0].resolution;
    const [winner, loser] = by === 'ada' ? results.toReversed() : results;
    expect([winner.status, loser.reason.message]).toEqual([
      'fulfilled',
      expect.stringContaining(`${by} has already approved`),
    ]);
  }
  release();
  for (const runId of runIds) await reach(runId, 'COMPLETED');
  expect(service.seen().filter((name) => name === 'do pay')).toHaveLength(runIds.length);
});

test.each(['abc', 'cab', 'bca'])('each answer reaches its own node, in the order %s', async (order) => {
  const { open, define, service, reach } = await stage();
  for (const id of order) service.answer(`do ${id}`, 400);
  const { runs } = await open();
  const runId = await runs.start(await define({ nodes: { a: service.act(), b: service.act(), c: service.act() } }));
  const { escalations } = await reach(runId, 'PAUSED');
  for (const nodeId of order) {
    const { id } = escalations.find((escalation) => escalation.nodeId === nodeId);
    await runs.request(runId, decision(id, 'ada', { action: 'PROVIDE_OUTPUT', output: `for ${nodeId}` }));
  }
  expect((await reach(runId, 'COMPLETED')).head.output).toEqual({ a: 'for a', b: 'for b', c: 'for c' });
});

test('a changed action needs a new approval', async () => {
  const { project, open, define, service, read } = await stage();
  project.write('workflows/price.mjs', 'export default () => 10;');
  const pay = { ...service.post('do/pay/{{ needs.price }}'), needs: ['price'], approve: true, undo: service.undo };
  const { runs } = await open();
  const runId = await runs.start(await define({ nodes: { price: { call: './price.mjs', idempotent: true }, pay } }));
  const send = async (request) => {
    await runs.rested(runId);
    await runs.request(runId, request);
    await runs.rested(runId);
  };
  const paid = () => service.requests.filter(({ name }) => name === 'do pay').map(({ argument }) => argument);
  await send(decision(`${runId}.e1`));
  await send({ type: 'flag', nodeId: 'price', by: 'ada', reason: 'Too low' });
  await send(decision(`${runId}.e2`, 'ada', { action: 'PROVIDE_OUTPUT', output: 9000 }));
  const { approval, status } = (await read(runId)).escalations[2];
  expect([status, JSON.stringify(approval.action), paid()]).toEqual(['OPEN', expect.stringContaining('9000'), ['10']]);
  await expect(send(decision(`${runId}.e1`))).rejects.toMatchObject({ code: 'CONFLICT' });
  await send(decision(`${runId}.e3`));
  expect(paid()).toEqual(['10', '9000']);
});

test('nothing is accepted and then dropped: a decision outlives an owner that dies before it hears of it', async () => {
  const { open, launch, freeze, service, store, read, reach } = await stage(LONG_LEASE);
  const release = service.hold('do slow');
  const { runs } = await open();
  const { owner, runId } = await launch({
    nodes: { pay: service.act({ approve: true }), slow: service.act({ idempotent: true }) },
  });
  await expect.poll(async () => (await read(runId)).escalations).toHaveLength(1);
  await service.reached('do slow');
  await freeze(owner);
  const deciding = runs.request(runId, decision(`${runId}.e1`));
  await expect.poll(() => store.database.query('SELECT 1 FROM "RunRequest"')).toHaveLength(1);
  await owner.stop('SIGKILL');
  await deciding;
  expect((await read(runId)).escalations[0].resolution.by).toBe('ada');
  release();
  await reach(runId, 'COMPLETED');
  expect(service.seen().filter((name) => name === 'do pay')).toHaveLength(1);
});

test('nothing is accepted and then dropped: a decision that is early is refused', async () => {
  const { open, define, service, reach } = await stage();
  const release = service.hold('do a');
  const { runs } = await open();
  const runId = await runs.start(
    await define({ nodes: { a: service.act(), b: service.act({ needs: ['a'], approve: true }) } }),
  );
  await expect(runs.request(runId, decision(`${runId}.e1`))).rejects.toMatchObject({ code: 'NOT_FOUND' });
  release();
  expect((await reach(runId, 'PAUSED')).escalations).toMatchObject([{ status: 'OPEN' }]);
});

test('a server acts on the deadline of a run that another process let go', async () => {
  const { open, define, service, reach } = await stage();
  const nodes = { a: service.act({ undo: service.undo }), b: service.act({ needs: ['a'], approve: true }) };
  const first = await open();
  const runId = await first.runs.start(await define({ escalation: { timeout: '1s' }, nodes }));
  await first.runs.rested(runId);
  await first.close();
  await open('serve');
  const { escalations } = await reach(runId, 'FAILED');
  expect([escalations[0].status, service.seen()]).toEqual(['EXPIRED', ['do a', 'undo a']]);
});
