import { expect, test } from 'vitest';
import { scratchProject } from '../support/index.ts';
import { shop } from './shop.ts';

test("other runs' bad ids keep no run from its check, and an outage of the service does", async () => {
  const { url, to } = await shop((path) => Number(path.slice(1)));
  const project = scratchProject();
  project.settings({ breaker: { threshold: 2, cooldown: '10m' } });
  const look = { http: { url: `${url}/{{ input.status }}` }, optional: true, default: 'unchecked' };
  project.workflow('check', { title: 'Status {{ input.status }}', nodes: { look } });
  project.workflow('other', { nodes: { look } });
  const api = await project.serve();
  const check = async (status, workflow = 'check') => {
    const { id } = await api.reach(await api.startRun(workflow, { status }), 'COMPLETED');
    return (await api.ask('query($id: ID!) { run(id: $id) { title output degraded warnings { kind } } }', { id })).run;
  };
  for (const status of [404, 422, 404])
    expect(await check(status)).toMatchObject({ degraded: true, warnings: [{ kind: 'DEGRADED' }] });
  expect(await check(200)).toEqual({ title: 'Status 200', output: { look: { id: 7 } }, degraded: false, warnings: [] });

  // A refused request between two outages shows that the service was there.
  for (const status of [502, 404, 502, 200]) await check(status, 'other');
  expect(to('/200')).toHaveLength(2);
  for (const status of [502, 502, 200]) await check(status, 'other');
  expect(to('/200')).toHaveLength(2);
});

test('of many starts at once, the queue takes no more than its limit', async () => {
  const project = scratchProject();
  project.settings({ limits: { activeRuns: 1, queuedRuns: 5 } });
  project.workflow('slow', { nodes: { nap: { run: ['sleep', '60'], idempotent: true } } });
  const api = await project.serve();
  const starts = await Promise.allSettled(Array.from({ length: 40 }, () => api.startRun('slow')));
  const refusals = starts.flatMap(({ reason }) => reason?.message ?? []);
  expect([refusals.length >= 34, refusals.length < 40, refusals[0]]).toEqual([
    true,
    true,
    expect.stringContaining('limits.queuedRuns'),
  ]);
});

test('an idempotency key is refused if it is empty, or was used with another input', async () => {
  const project = scratchProject();
  const file = project.workflow('say', { nodes: { say: { run: ['true'] } } });
  const run = (key, input) => project.json('run', file, '--key', key, '--input', input);
  const first = await run('k', '{"a":1,"b":2}');
  expect((await run('k', '{"b":2,"a":1}')).value.id).toBe(first.value.id);
  expect([(await run('k', '{"a":2}')).code, (await run(' ', '{}')).code]).toEqual([2, 2]);
});

test("dead hosts that other runs' inputs name keep no run from its own", async () => {
  const [down, up] = [await shop(() => 502), await shop()];
  const project = scratchProject();
  project.settings({ breaker: { threshold: 2, cooldown: '10m' } });
  const look = { with: { site: '{{ input.site }}' }, http: { url: '{{ with.site }}/ok' }, optional: true, default: 0 };
  project.workflow('check', { nodes: { look } });
  const api = await project.serve();
  for (const { url } of [down, down, up]) await api.reach(await api.startRun('check', { site: url }), 'COMPLETED');
  expect(up.to('/ok')).toHaveLength(1);
});
