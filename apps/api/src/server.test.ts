import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { createToken, openStore } from '@reweave/runtime';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startServer } from './server.ts';
import { codeOf, served } from './testing/served.ts';

async function receiver() {
  const bodies = [];
  const server = createServer(async (request, response) => {
    bodies.push({ path: request.url, ...(await json(request)) });
    response.setHeader('content-type', 'application/json').end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, bodies };
}

test('a port in use is named, before any tenant is opened', async () => {
  const { server, settings } = await served();
  const port = Number(new URL(server.url).port);
  await expect(startServer({ settings, host: '127.0.0.1', port, tenant: 'late' })).rejects.toThrow(
    `Port ${port} on 127.0.0.1 is in use`,
  );
  expect(existsSync(join(settings.dataDirectory, 'late'))).toBe(false);
});

test('a tenant that is created later is served at once, and a damaged one stops no other', async () => {
  const api = await served();
  mkdirSync(join(api.settings.dataDirectory, 'damaged'));
  writeFileSync(join(api.settings.dataDirectory, 'damaged/reweave.db'), 'not a database'.repeat(100));
  const store = await openStore(api.settings, 'late');
  const { secret } = await createToken(store, 'late', { name: 'bo', role: 'VIEWER', by: 'test' });
  await store.close();
  expect(await api.ask('{ viewer { tenant } }', {}, secret)).toEqual({ tenant: 'late' });
  const health = async () => (await api.request('/healthz', { bearer: null })).json();
  await expect.poll(health).toMatchObject({ status: 'degraded', unavailableStores: 1 });
});

test('closing answers a long poll, and the next server carries the run on', async () => {
  const api = await served();
  const id = await api.start('outside');
  const [{ token }] = await api.ask('mutation { claimTasks(queue: "maths", waitMs: 30000) { token } }');
  const polling = api.ask('mutation { claimTasks(queue: "idle", waitMs: 60000) { token } }');
  await expect.poll(() => api.store.db.workerQueue.count()).toBe(2);
  const heard = await api.subscribe('subscription { runChanged { id } }');
  await api.server.close();
  expect(await polling).toEqual([]);
  await expect.poll(() => heard.closes).toEqual([1001]);
  const next = await served({ directory: api.directory });
  await next.ask('mutation($token: String!) { completeTask(token: $token, output: 49) }', { token });
  expect((await next.reach(id, 'COMPLETED')).output).toEqual({ square: 49 });
});

test('health counts stale checkpoints for anyone, and names them for their tenant', async () => {
  const api = await served();
  const health = async (bearer) => (await api.request('/healthz', { bearer })).json();
  expect(await health(null)).toEqual({ status: 'ok', unavailableStores: 0, activeRuns: 0, staleCheckpoints: 0 });
  const id = await api.start('outside');
  await api.ask('mutation { claimTasks(queue: "maths", waitMs: 30000) { token } }');
  // A task can be claimed before its run's last commit, which would overwrite these edits.
  await expect.poll(() => api.store.db.run.count({ where: { status: 'WAITING', ownerId: null } })).toBe(1);
  await api.store.db.run.updateMany({ data: { updatedAt: 1 } });
  expect(await health(null)).toMatchObject({ status: 'ok', activeRuns: 0 });
  await api.store.db.run.updateMany({ data: { status: 'EXECUTING' } });
  expect(await health(null)).toEqual({ status: 'degraded', unavailableStores: 0, activeRuns: 1, staleCheckpoints: 1 });
  expect((await health(api.admin)).staleRunIds).toEqual([id]);
});

test('metrics show names and spend only to their own tenant', async () => {
  const api = await served();
  await api.reach(await api.start('simple'), 'COMPLETED');
  await api.reach(await api.start('breakable'), 'PAUSED');
  const scrape = async (bearer) => (await api.request('/metrics', { bearer })).text();
  await expect.poll(() => scrape(api.admin)).toMatch(/reweave_breaker_state\{breaker="node:breakable\/save/);
  const [open, own, other] = [
    await scrape(null),
    await scrape(api.admin),
    await scrape(await api.token('VIEWER', { tenant: 'other' })),
  ];
  for (const text of [open, own]) {
    expect(text).toContain('reweave_runs_finished_total{status="COMPLETED"} 1');
    expect(text).toContain('reweave_runs_unfinished{status="PAUSED"} 1');
    expect(text).toMatch(/reweave_repairs_total\{level="1"\} [1-9]/);
    expect(text).toMatch(/reweave_escalations_open\{audience="\w+"\} 1/);
  }
  expect(own).toContain('reweave_spend_usd_total 0');
  expect(open).not.toMatch(/breakable|reweave_spend/);
  expect(other).toContain('reweave_runs_finished_total{status="COMPLETED"} 0');
  expect(codeOf(JSON.parse(await scrape(await api.token('WORKER'))))).toBe('FORBIDDEN');
});

test('somebody is told when a run runs out of repairs', async () => {
  const hook = await receiver();
  const api = await served({ config: { notify: [{ url: hook.url }] } });
  const run = await api.reach(await api.start('breakable'), 'PAUSED');
  await expect.poll(() => hook.bodies.length).toBe(1);
  expect(hook.bodies[0].data).toMatchObject({
    summary: expect.stringContaining('the disk is read-only'),
    url: `${api.server.url}/inbox/?incident=${run.escalations[0].incidentId}`,
  });
});

test('a finished run is exported as one trace, with its attempts and repairs', async () => {
  const collector = await receiver();
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const api = await served({ env });
  const paused = await api.reach(await api.start('breakable'), 'PAUSED');
  await api.resolve({ id: paused.escalations[0].id, action: 'PROVIDE_OUTPUT', output: { saved: 'private' } });
  const run = await api.reach(paused.id, 'COMPLETED', 'nodes { attempts { number } } mutations { repairId }');
  await expect.poll(() => collector.bodies.map(({ path }) => path)).toEqual(['/v1/traces']);
  const [root, ...spans] = collector.bodies[0].resourceSpans[0].scopeSpans[0].spans;
  const named = (name) => spans.filter((span) => span.name === name);
  expect(root.attributes).toContainEqual({ key: 'reweave.run.id', value: { stringValue: run.id } });
  expect(new Set(spans.map(({ parentSpanId }) => parentSpanId))).toEqual(new Set([root.spanId]));
  expect(named('reweave.attempt')).toHaveLength(run.nodes.flatMap(({ attempts }) => attempts).length);
  expect(named('reweave.repair')).toHaveLength(new Set(run.mutations.map(({ repairId }) => repairId)).size);
  expect(named('reweave.attempt').map(({ status }) => status.message)).toContain('ACTION_FAILED');
  expect(JSON.stringify(collector.bodies)).not.toMatch(/private|read-only/);
});
