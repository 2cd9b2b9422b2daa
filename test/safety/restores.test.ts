import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratchProject } from '../support/index.ts';

const logs = (word) => ({ run: `echo ${word} >> log` });

test('after a restore nothing is undone or repeated until a person decides, under one incident', async () => {
  const project = scratchProject();
  const ship = { needs: 'charge', run: 'echo ship >> log; until [ -e go ]; do sleep 0.05; done', undo: logs('recall') };
  project.workflow('order', { nodes: { charge: { ...logs('charge'), undo: logs('refund') }, ship } });
  project.workflow('ask', { escalation: { timeout: '1h' }, nodes: { pay: { ...logs('pay'), approve: true } } });
  let api = await project.serve();
  const [left, continued, asking] = [
    await api.startRun('order'),
    await api.startRun('order'),
    await api.startRun('ask'),
  ];
  await api.reach(asking, 'PAUSED');
  await expect.poll(() => project.read('workflows/log').match(/ship/g)?.length).toBe(2);
  await project.exec('backup', 'saved');
  project.write('workflows/go', '');
  await Promise.all([api.reach(left, 'COMPLETED'), api.reach(continued, 'COMPLETED')]);
  await api.stop();
  const log = project.read('workflows/log');

  renameSync(project.path('.reweave'), project.path('lost'));
  expect((await project.exec('restore', 'saved')).code).toBe(0);
  api = await project.serve();
  const { nodes: open } = (
    await api.ask('{ escalations(filter: { status: [OPEN] }) { nodes { id runId incidentId deadlineAt summary } } }')
  ).escalations;
  const held = { incidentId: open[0].incidentId, deadlineAt: null, summary: expect.stringContaining('backup') };
  expect(open).toMatchObject([held, held, held]);

  const idOf = (run) => open.find(({ runId }) => runId === run).id;
  await api.resolve({ id: idOf(left), action: 'SKIP' });
  await api.reach(left, 'CANCELLED');
  await api.resolve({ id: idOf(continued), action: 'APPROVE' });
  const { escalations } = await api.reach(continued, 'PAUSED');
  await api.resolve({ id: escalations.at(-1).id, action: 'PROVIDE_OUTPUT', output: 'shipped' });
  await api.reach(continued, 'COMPLETED');
  expect([project.read('workflows/log'), (await project.exec('verify')).code]).toEqual([log, 0]);
});
