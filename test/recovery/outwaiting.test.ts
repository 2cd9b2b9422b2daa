import { openNotifier } from '@reweave/runtime';
import { expect, test } from 'vitest';
import { shop } from '../safety/shop.ts';
import { stage } from './stage.ts';

const QUICK = { retry: { delay: '1ms' }, breaker: { cooldown: '100ms' } };

async function outage(node = {}, settings = {}) {
  const state = { status: 502 };
  const [service, pager] = [await shop(() => state.status), await shop()];
  const staged = await stage({ ...QUICK, notify: [{ url: `${pager.url}/page` }], ...settings });
  const definition = { nodes: { get: { http: { url: `${service.url}/get` }, ...node } } };
  return { ...staged, state, definition, gets: () => service.to('/get').length, pages: () => pager.to('/page').length };
}

test('an embedded runtime parks many runs under one incident, probes, and tells nobody', async () => {
  const { open, define, definition, state, reach, read, pages } = await outage();
  const runtime = await open();
  const workflow = await define(definition);
  const runIds = await Promise.all(Array.from({ length: 8 }, () => runtime.runs.start(workflow)));
  for (const runId of runIds) await reach(runId, 'PAUSED');
  await (await openNotifier(runtime, 'http://console.test')).flush();
  state.status = 200;
  for (const runId of runIds) await reach(runId, 'COMPLETED');
  const runs = await Promise.all(runIds.map(read));
  expect(new Set(runs.flatMap(({ escalations }) => escalations.map(({ incidentId }) => incidentId))).size).toBe(1);
  expect([pages(), runs.map(({ head }) => head.level)]).toEqual([0, runIds.map(() => 1)]);
});

test('`reweave run` probes by itself, while another branch is still at work', async () => {
  const { launch, definition, service, state, gets, pages } = await outage();
  const release = service.hold('do slow');
  const { owner } = await launch({ nodes: { ...definition.nodes, slow: service.act() } });
  await expect.poll(gets).toBeGreaterThan(3);
  const failed = gets();
  state.status = 200;
  await expect.poll(gets).toBeGreaterThan(failed);
  release();
  expect([(await owner.ended).code, pages()]).toEqual([0, 0]);
});

test('once `retry.for` is over, a caller stops waiting and a person is told', async () => {
  const { open, define, definition, read, pages } = await outage({ retry: { for: '300ms' } });
  const runtime = await open();
  const runId = await runtime.runs.start(await define(definition));
  await runtime.runs.rested(runId);
  expect(Date.now()).toBeGreaterThanOrEqual((await read(runId)).escalations[0].outwait.until);
  await (await openNotifier(runtime, 'http://console.test')).flush();
  expect(pages()).toBe(1);
});

test('an optional node takes its default then, and nobody is told', async () => {
  const { project, definition, pages } = await outage({ retry: { for: '300ms' }, optional: true, default: 'none' });
  const { value } = await project.json('run', project.workflow('job', definition));
  expect([value.status, value.output, pages()]).toEqual(['COMPLETED', { get: 'none' }, 0]);
});
