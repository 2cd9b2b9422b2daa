import { runView } from '@reweave/runtime';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { Connection } from '../../../../packages/runtime/src/store/sqlite/connection.ts';
import { tallyRuns } from '../statistics/tally.ts';
import { everyField, operationFor } from '../testing/operations.ts';
import { type Served, serve } from '../testing/served.ts';
import { createSchema } from './index.ts';

const schema = createSchema();
const RUNS = 12;
let api: Served;
const ids = [];

beforeAll(async () => {
  api = await serve({ config: { breaker: { threshold: 1000 }, limits: { queryCost: 1e12, queryDepth: 30 } } });
  for (let run = 0; run < RUNS; run += 1) ids.push(await api.start('breakable', { run }));
  const runs = await Promise.all(ids.map((id) => api.reach(id, 'PAUSED')));
  for (const { id, escalations } of runs.slice(0, RUNS / 2)) {
    await api.resolve({ id: escalations[0].id, action: 'ABORT' });
    await api.reach(id, 'FAILED');
  }
});
afterAll(() => api.close());

const LISTS = ['runs', 'mutationLog', 'escalations', 'deadLetters', 'auditTrail'];

test.each(LISTS)('%s gives the same rows page by page, forwards and backwards', async (list) => {
  const page = (args) =>
    api.ask(
      `{ ${list}(${args}) { nodes { id } totalCount pageInfo { hasNextPage hasPreviousPage startCursor endCursor } } }`,
    );
  const whole = await page('first: 200');
  expect(whole.nodes).toHaveLength(whole.totalCount);
  expect(whole.totalCount).toBeGreaterThan(5);
  const [forwards, backwards] = [[await page('first: 5')], [await page('last: 5')]];
  while (forwards.at(-1).pageInfo.hasNextPage)
    forwards.push(await page(`first: 5, after: "${forwards.at(-1).pageInfo.endCursor}"`));
  while (backwards[0].pageInfo.hasPreviousPage)
    backwards.unshift(await page(`last: 5, before: "${backwards[0].pageInfo.startCursor}"`));
  expect(forwards.flatMap(({ nodes }) => nodes)).toEqual(whole.nodes);
  expect(backwards.flatMap(({ nodes }) => nodes)).toEqual(whole.nodes);
});

test.each(['runs', 'escalations', 'deadLetters'])(
  '%s costs as many statements for six rows as for two, with every field',
  async (list) => {
    const field = schema.getQueryType().getFields()[list];
    const statements = async (first) => {
      const spy = vi.spyOn(Connection.prototype, 'prepare');
      await api.ask(...operationFor('query', field, { first }, everyField(field.type)));
      const count = spy.mock.calls.length;
      spy.mockRestore();
      return count;
    };
    // The server's own loops add statements now and then, so the least of a few tries is the query's.
    const least = async (first) =>
      Math.min(await statements(first), await statements(first), await statements(first), await statements(first));
    await expect.poll(async () => (await least(6)) - (await least(2))).toBeLessThanOrEqual(0);
    expect(await least(6)).toBeGreaterThan(1);
  },
);

test('runs are newest first, and filters narrow them', async () => {
  const found = async (filter) =>
    (await api.ask('query($filter: RunFilter) { runs(filter: $filter) { nodes { id } } }', { filter })).nodes.map(
      ({ id }) => id,
    );
  const newestFirst = ids.toReversed();
  expect(await found({ workflow: null, status: null })).toEqual(newestFirst);
  expect(await found({ waiting: true, level: [5], from: '2020-01-01T00:00+01:00' })).toEqual(
    newestFirst.slice(0, RUNS / 2),
  );
  expect(await found({ status: ['FAILED'] })).toEqual(newestFirst.slice(RUNS / 2));
  for (const filter of [{ workflow: 'simple' }, { to: '2020-01-01T00:00Z' }, { retrying: true }, { level: [1] }])
    expect(await found(filter)).toEqual([]);
});

/** The selection that asks for just the fields that a view has. */
function selectionOf(value, type) {
  const fields = schema.getType(String(type).replace(/\W/g, '')).getFields?.();
  if (!fields) return '';
  const items = [value].flat().filter(Boolean);
  const names = new Set(['__typename', ...items.flatMap(Object.keys)]);
  return `{ ${[...names]
    .map((name) =>
      name === '__typename'
        ? name
        : `${name} ${selectionOf(
            items.flatMap((item) => item[name]),
            fields[name].type,
          )}`,
    )
    .join(' ')} }`;
}

test('the command prints a run with the same fields and values as the API', async () => {
  const view = runView(await api.store.ledger.read(ids[0]));
  const answer = await api.ask(`{ run(id: "${view.id}") ${selectionOf(view, 'Run')} }`);
  expect(JSON.parse(JSON.stringify(answer, (key, value) => (key === '__typename' ? undefined : value)))).toEqual(view);
});

test("a run's own lists take pages, and its events are found by number", async () => {
  const run = await api.ask(`{ run(id: "${ids[0]}") {
    seq nodes(first: 1, after: "load") { id input } head: events(first: 2, after: "3") { nodes { seq } } tail: events(last: 1) { nodes { seq } totalCount }
  } }`);
  expect(run.nodes.map(({ id }) => id)).toEqual(['save']);
  expect(run.head.nodes).toEqual([{ seq: 4 }, { seq: 5 }]);
  expect(run.tail).toEqual({ nodes: [{ seq: run.seq }], totalCount: run.seq });
});

test('statistics are the same before and after runs are tallied, and count each run once', async () => {
  const read = (period) =>
    api.ask(
      `{ statistics(period: ${period}) { total { runs failed unfinished escalated } series { runs } repairs { strategy applied } } }`,
    );
  await api.store.database.writing((sql) =>
    sql.script('DELETE FROM "Tally"; DELETE FROM "RunTally"; UPDATE "Run" SET "tallied" = FALSE'),
  );
  const before = await read('HOUR');
  await Promise.all([tallyRuns(api.store), tallyRuns(api.store)]);
  expect(await api.store.db.run.count({ where: { tallied: true } })).toBe(RUNS);
  for (const period of ['HOUR', 'DAY', 'WEEK', 'MONTH']) {
    const { total, series, repairs } = await read(period);
    expect(total).toEqual({ runs: RUNS, failed: RUNS / 2, unfinished: RUNS / 2, escalated: RUNS });
    expect(series.reduce((sum, { runs }) => sum + runs, 0)).toBe(RUNS);
    expect(repairs).toEqual(before.repairs);
  }
  const retries = await api.ask('{ mutationLog(filter: { strategy: ["RETRY"] }) { totalCount } }');
  expect(before.repairs).toContainEqual({ strategy: 'RETRY', applied: retries.totalCount });
  expect(await api.ask('{ statistics(workflow: "simple") { total { runs } } }')).toEqual({ total: { runs: 0 } });
});

test('dead letters with one cause are one group', async () => {
  const groups = await api.ask('{ deadLetterGroups { totalCount nodes { count lastSeenAt latest { at runId } } } }');
  expect(groups).toMatchObject({ totalCount: 1, nodes: [{ count: RUNS / 2, latest: { runId: ids[RUNS / 2 - 1] } }] });
});
