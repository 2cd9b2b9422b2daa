import { expect, test } from 'vitest';
import { stage } from './stage.ts';

async function crowded(limits: object, count: number) {
  const staged = await stage({ limits });
  const { open, define, service } = staged;
  const release = service.hold('do a');
  const workflow = await define({ nodes: { a: { ...service.post('do/a/{{ runId }}'), undo: service.undo } } });
  const { runs } = await open();
  const runIds = [];
  while (runIds.length < count) runIds.push(await runs.start(workflow));
  const ran = () => service.requests.map(({ argument }) => argument);
  return { ...staged, runs, runIds, workflow, release, ran };
}

test('runs past limits.activeRuns wait their turn, up to limits.queuedRuns', async () => {
  const { runs, runIds, workflow, release, ran, read, reach } = await crowded({ activeRuns: 2, queuedRuns: 4 }, 6);
  await expect(runs.start(workflow)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  const records = await Promise.all(runIds.map(read));
  expect(records.map(({ nodes }) => nodes[0].tries)).toEqual([1, 1, 0, 0, 0, 0]);
  release();
  for (const runId of runIds) expect((await reach(runId, 'COMPLETED')).deadLetters).toEqual([]);
  expect(ran().sort()).toEqual(runIds);
});

test('a queued run that is cancelled does nothing', async () => {
  const { runs, runIds, release, ran, reach } = await crowded({ activeRuns: 1 }, 2);
  await runs.request(runIds[1], { type: 'cancel', by: 'ada' });
  release();
  await Promise.all([reach(runIds[0], 'COMPLETED'), reach(runIds[1], 'CANCELLED')]);
  expect(ran()).toEqual([runIds[0]]);
});
