import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { pruneRuns } from '../../../../packages/runtime/src/recovery/retention.ts';
import { expectSearches, SEARCHED } from '../testing/searches.ts';
import { type Served, serve } from '../testing/served.ts';

let api: Served;
beforeAll(async () => {
  api = await serve({ files: SEARCHED });
});
afterAll(() => api.close());

const SEARCH = 'query($search: String) { runs(filter: { search: $search }) { totalCount } }';
const count = async (search) => (await api.ask(SEARCH, { search })).totalCount;

test('a run is found by its id, key, title and input', () => expectSearches(api));

test('a search that most runs meet gives the same answers as one that few do', async () => {
  const { database } = api.store;
  const id = await api.start('outside', { kind: 'common' });
  const find = (filter) =>
    api.ask('query($filter: RunFilter) { runs(filter: $filter) { totalCount nodes { id } } }', { filter });
  const filters = ['common', 'mm'].flatMap((search) =>
    ['outside', 'searched'].map((workflow) => ({ search, workflow })),
  );
  const few = await Promise.all(filters.map(find));
  expect(few.map(({ nodes }) => nodes)).toEqual([[{ id }], [], [{ id }], []]);
  await database.query(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
    INSERT INTO "RunSearch" SELECT 'other' || i, 'common' FROM n`);
  expect(await Promise.all(filters.map(find))).toEqual(few);
});

test('cancelling by a search cancels only what it finds', async () => {
  const [kept, cancelled] = [
    await api.start('outside', { for: 'keep me' }),
    await api.start('outside', { for: 'drop me' }),
  ];
  await api.ask('mutation { cancelRuns(filter: { search: "DROP ME" }) { succeeded } }');
  await api.reach(cancelled, 'CANCELLED');
  await api.reach(kept, 'EXECUTING');
});

test('a removed workflow keeps its name, and its runs are found, until retention removes them', async () => {
  await api.reach(await api.start('simple', { order: 'ZZ-900' }), 'COMPLETED');
  rmSync(join(api.directory, 'workflows/simple.json'));
  await expect.poll(() => api.ask('{ workflows { name } }')).not.toContainEqual({ name: 'simple' });
  expect([await count('zz-900'), await api.ask('{ workflowNames }')]).toEqual([
    1,
    ['breakable', 'outside', 'searched', 'simple'],
  ]);
  await pruneRuns(api.store, Date.now() + 1000);
  expect([await count('zz-900'), await api.ask('{ workflowNames }')]).toEqual([
    0,
    ['breakable', 'outside', 'searched'],
  ]);
});

test('a load error names no absolute path', async () => {
  api.write('workflows/bad.json', { nodes: { load: { call: './missing.mjs' } } });
  const errors = () => api.ask('{ workflowErrors { file message } }');
  await expect
    .poll(errors)
    .toEqual([{ file: 'workflows/bad.json', message: expect.stringContaining('workflows/bad.json') }]);
  expect((await errors())[0].message).not.toContain(api.directory);
});
