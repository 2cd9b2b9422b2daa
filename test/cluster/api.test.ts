import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createSchema } from '../../apps/api/src/schema/index.ts';
import { tallyRuns } from '../../apps/api/src/statistics/tally.ts';
import { APPROVED, expectApproversToHold } from '../../apps/api/src/testing/approvers.ts';
import { expectAuditAndIncidentSearch } from '../../apps/api/src/testing/audit-filters.ts';
import { makeHistory } from '../../apps/api/src/testing/history.ts';
import { expectIncidentPages, GATED } from '../../apps/api/src/testing/incident-pages.ts';
import { everyField, operationFor, rootFields } from '../../apps/api/src/testing/operations.ts';
import { expectSearches, SEARCHED } from '../../apps/api/src/testing/searches.ts';
import { type Served, serve } from '../../apps/api/src/testing/served.ts';
import { driveTraffic, expectFiguresToEqualLists, serveTraffic } from '../../apps/api/src/testing/traffic.ts';
import { createToken } from '../../packages/runtime/src/index.ts';
import { type Postgres, startPostgres } from './postgres.ts';

const COUNT = { nodes: { count: { run: ['wc', '-c', '{{ input.file | path }}'] } } };

let postgres: Postgres;
let api: Served;
let other: Served;

beforeAll(async () => {
  postgres = await startPostgres();
  const config = { database: await postgres.createDatabase(), limits: { queryCost: 1e12, queryDepth: 30 } };
  api = await serve({ config, files: { ...APPROVED, ...GATED, ...SEARCHED, 'workflows/count.json': COUNT } });
  other = await serve({ config, directory: api.directory });
  await makeHistory(api);
});
afterAll(async () => {
  await other?.close();
  await api?.close();
  await postgres?.close();
});

const lists = rootFields(createSchema()).filter(
  ({ kind, field }) =>
    kind === 'query' &&
    String(field.args.map(({ type }) => type))
      .replace('Period!', '')
      .includes('!') === false,
);

test.each(lists)('$name answers with every field on PostgreSQL', async ({ field }) => {
  const reply = await other.post(...operationFor('query', field, {}, everyField(field.type)));
  expect([reply.errors, other.logs]).toEqual([undefined, []]);
});

test('two servers tally each run once', async () => {
  await expect.poll(() => api.store.db.run.count({ where: { tallied: true, finishedAt: { not: null } } })).toBe(2);
  const { total } = await api.ask('{ statistics { total { runs completed failed } } }');
  expect(total).toEqual({ runs: await api.store.db.run.count(), completed: 1, failed: 1 });
});

test("one server takes the claims and the subscribers of the other's run", async () => {
  const heard = await other.subscribe('subscription { runChanged { id status } }');
  const claiming = other.ask('mutation { claimTasks(queue: "maths", waitMs: 30000) { token } }');
  const id = await api.start('outside');
  await other.ask('mutation($token: String!) { completeTask(token: $token, output: 49) }', (await claiming)[0]);
  await expect.poll(() => heard.values).toContainEqual({ id, status: 'COMPLETED' });
});

test('a file that one server took is read by a step and served by the other', async () => {
  const file = await (await api.request('/files', { body: 'x'.repeat(600_000) })).json();
  await api.reach(await api.start('count', { file }), 'COMPLETED');
  const { secret: bearer } = await createToken(api.store, 'default', {
    name: 'counter',
    role: 'VIEWER',
    by: 'test',
    workflows: ['count'],
  });
  expect(await (await other.request(`/files/${file.$file}`, { bearer })).text()).toBe('x'.repeat(600_000));
});

test('open incidents are filtered and paged on PostgreSQL', () => expectIncidentPages(api));

test('incidents are searched and the audit trail is filtered on PostgreSQL', () => expectAuditAndIncidentSearch(api));

test('runs are searched on PostgreSQL', () => expectSearches(api));

test('a person who signed in on one server is held to approve.by on the other', () =>
  expectApproversToHold(api, other));

test('a limited token lists and counts only its workflow on PostgreSQL', async () => {
  const order = { name: 'narrow', role: 'ADMIN', by: 'test', workflows: ['refund'], expiresIn: '1h' };
  const { secret } = await createToken(api.store, 'default', order);
  for (const { field } of lists) {
    const reply = await other.post(...operationFor('query', field, {}, everyField(field.type)), secret);
    expect(reply.errors?.[0].extensions.code ?? 'FORBIDDEN', field.name).toBe('FORBIDDEN');
    expect(JSON.stringify(reply), field.name).not.toContain('breakable');
  }
  const { total } = await other.ask('{ statistics { total { runs } } }', {}, secret);
  expect(total.runs).toBe(await api.store.db.run.count({ where: { workflow: 'refund' } }));
  expect(await other.ask('mutation { claimTasks(queue: "maths") { token } }', {}, secret)).toEqual([]);
});

test('under mixed traffic each figure equals its list on PostgreSQL', async () => {
  const busy = await serveTraffic({ database: await postgres.createDatabase() });
  onTestFinished(busy.close);
  await driveTraffic(busy, 7, async () => {
    await expectFiguresToEqualLists(busy);
    await Promise.all([tallyRuns(busy.store), tallyRuns(busy.store)]);
  });
});
