// How what redoes work, and a restore, keep to `limit` and `approve.by`.
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { openRuntime } from '../index.ts';
import { backup, restoreBackup } from '../store/maintenance/backup.ts';
import { scratchDirectory } from '../store/testing/scratch-store.ts';
import { driveRecalls, getRecall, previewRecall, redoRecall, rerun, startRecall } from './index.ts';
import { effect, pure, shop, undoable } from './testing/shop.ts';

const approve = { by: { groups: 'finance' } };
const FAY = { by: 'fay', groups: ['finance'] };
const ONE_AT_A_TIME = {
  limit: { runs: 1 },
  nodes: { book: undoable('{{ input.n }}'), pay: pure(0, { needs: 'book', approve }) },
};

async function recalled(runtime, nodeId, runIds) {
  const selection = { workflow: 'shop', nodeId, ...(runIds ? { runIds } : { from: 0 }) };
  const { plan } = await previewRecall(runtime, selection);
  return (await startRecall(runtime, { ...selection, plan, reason: 'Wrong.', by: 'eve' })).id;
}

async function redone(runtime, id, decider) {
  await redoRecall(runtime, id, { ...decider, perSecond: 100 });
  const loop = driveRecalls(runtime);
  await expect.poll(async () => (await getRecall(runtime.store, id)).status).toBe('REDONE');
  await loop.close();
  return getRecall(runtime.store, id);
}

const paying = { nodes: { pay: effect(1, { approve }) } };

test.each([
  ['a group', paying],
  ['a group in a loop', { each: '{{ input.list }}', nodes: { inner: paying } }],
  ['another file', { workflow: 'pay' }],
])('to pass over %s takes the approvers of what is inside it, and a retry asks them', async (_, node) => {
  const { runtime, write, run, rested, decide } = await shop({ nodes: { outer: { ...node, optional: true } } });
  write('workflows/pay.yaml', paying);
  const { id } = (await decide(await run({ list: [1] }), { action: 'APPROVE', ...FAY })).head;
  const nodeId = 'each' in node ? 'outer[0]' : 'outer';
  await runtime.runs.request(id, { type: 'flag', nodeId, by: 'eve', reason: 'I want more.' });
  const flagged = await rested(id);
  const patch = [{ type: 'REMOVE_NODE', id: nodeId }];
  for (const decision of [
    { action: 'PROVIDE_OUTPUT', output: 1 },
    { action: 'SKIP' },
    { action: 'APPLY_PATCH', patch },
  ])
    await expect(decide(flagged, decision)).rejects.toThrow('Only a member of `finance` may decide');
  const again = await decide(flagged, { action: 'RETRY' });
  await expect(decide(again, { action: 'APPROVE' })).rejects.toMatchObject({ code: 'FORBIDDEN' });
});

test("a recall is redone only by the node's approvers", async () => {
  const { runtime, run, decide } = await shop(ONE_AT_A_TIME);
  await decide(await run({ n: 1 }), { action: 'APPROVE', ...FAY });
  const id = await recalled(runtime, 'pay');
  expect(await redone(runtime, id, { by: 'eve' })).toMatchObject({ open: 1, refusals: [expect.anything()] });
  expect(await redone(runtime, id, FAY)).toMatchObject({ open: 0, refusals: [] });
});

test('a recalled run and a rerun neither undo nor do anything before their turn', async () => {
  const { runtime, run, rested, decide, news } = await shop(ONE_AT_A_TIME);
  const pay = (records) => decide(records, { action: 'APPROVE', ...FAY });
  const [first, second] = [(await pay(await run({ n: 1 }))).head.id, (await pay(await run({ n: 2 }))).head.id];
  const holder = await run({ n: 3 });
  news();
  await redone(runtime, await recalled(runtime, 'book', [first]), { by: 'eve' });
  const again = await rerun(runtime, { runId: second, from: 'pay' });
  expect([(await rested(first)).head.awaitsTurn, (await rested(again)).head.awaitsTurn, news()]).toEqual([
    true,
    true,
    [],
  ]);
  await pay(holder);
  await pay(await rested(first));
  expect((await pay(await rested(again))).head.status).toBe('COMPLETED');
  expect(news()).toEqual(['do pay 0', 'undo book 1', 'do book 1', 'do pay 0', 'do pay 0']);
});

test('after a restore a recall waits for a new decision, and a line goes on in its order', async () => {
  const { runtime, settings, run, decide, news } = await shop(ONE_AT_A_TIME);
  await decide(await run({ n: 0 }), { action: 'APPROVE', ...FAY });
  const recall = await recalled(runtime, 'book');
  await redoRecall(runtime, recall, { by: 'eve' });
  const ids = [];
  for (const n of [1, 2, 3]) ids.push((await run({ n })).head.id);
  const [directory, place] = [scratchDirectory(), { ...settings, dataDirectory: scratchDirectory() }];
  await backup(runtime.store, directory);
  await restoreBackup(place, 'default', directory);
  const { runs, store, close } = await openRuntime({
    settings: place,
    tenant: 'default',
    log: pino({ level: 'silent' }),
  });
  onTestFinished(close);
  expect(await getRecall(store, recall)).toMatchObject({ status: 'FLAGGED', open: 1 });

  news();
  const approveIn = async (id) => {
    const open = (await store.ledger.read(id)).escalations.find(({ status }) => status === 'OPEN');
    await runs.request(id, { type: 'resolve', escalationId: open.id, decision: { action: 'APPROVE', ...FAY } });
    await runs.rested(id);
  };
  for (const id of [ids[2], ids[0]]) await approveIn(id);
  expect(news()).toEqual(['do pay 0']);
  await approveIn(ids[1]);
  await approveIn(ids[1]);
  await runs.rested(ids[2]);
  expect(news()).toEqual(['do book 2', 'do pay 0', 'do book 3']);
});
