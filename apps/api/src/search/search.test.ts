import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { pruneRuns } from '../../../../packages/runtime/src/store/maintenance/retention.ts';
import { expectSearches, SEARCHED } from '../testing/searches.ts';
import { type Served, serve, served } from '../testing/served.ts';

let api: Served;
beforeAll(async () => {
  api = await serve({ files: SEARCHED });
});
afterAll(() => api.close());

const SEARCH = 'query($search: String) { runs(filter: { search: $search }) { totalCount } }';
const count = async (search) => (await api.ask(SEARCH, { search })).totalCount;

test('a run is found by its id, key, title and input', () => expectSearches(api));

test('a search that thousands of runs meet is counted and paged like any other, under any filter', async () => {
  const { store, ask, start, reach } = await served();
  await reach(await start('simple'), 'COMPLETED');
  const [row] = await store.database.query('SELECT * FROM "Run"');
  const runs = Array.from({ length: 15_000 }, (_, n) => ({
    ...{ id: `x${100_000 + n}`, workflow: n % 5 < 2 ? 'few' : 'most', level: n % 2 ? 1 : null, startedAt: n + 1 },
    text: `all${n % 3 ? '' : ' third'}${n % 100 ? '' : ' rare'} [${String.fromCodePoint(0x4e00 + (n % 300))}`,
  }));
  await store.database.writing(async (sql) => {
    await sql.insert(
      'Run',
      runs.map(({ text, ...run }) => ({ ...row, ...run, record: row.record.replace(row.id, run.id), tallied: 1 })),
    );
    await sql.insert(
      'RunSearch',
      runs.map(({ id, text }) => ({ runId: id, text })),
    );
  });
  const filters = [
    [{}, () => true],
    [{ workflow: 'few' }, ({ workflow }) => workflow === 'few'],
    [{ workflow: 'most' }, ({ workflow }) => workflow === 'most'],
    [{ level: [1] }, ({ level }) => level === 1],
    [{ from: new Date(101) }, ({ startedAt }) => startedAt > 100],
    [{ to: new Date(101) }, ({ startedAt }) => startedAt <= 100],
  ];
  const query = 'query($filter: RunFilter) { runs(filter: $filter, first: 2) { totalCount nodes { id } } }';
  for (const search of ['all', 'l third', 'rare', '[', '丁', '*']) {
    for (const [filter, meets] of filters) {
      const found = runs.filter((run) => run.text.includes(search) && meets(run));
      const nodes = found
        .slice(-2)
        .reverse()
        .map(({ id }) => ({ id }));
      const asked = { ...filter, search };
      expect(await ask(query, { filter: asked }), JSON.stringify(asked)).toEqual({ totalCount: found.length, nodes });
    }
  }
});

test('a secret cannot be searched for, whole or by what is stored in its place, nor read in a dismissal', async () => {
  const SHOP_TOKEN = 'tok-51Hq8zWv93kd';
  const { ask, start, reach, resolve } = await served({ files: { ...SEARCHED, '.env': `SHOP_TOKEN=${SHOP_TOKEN}` } });
  await start('searched', { to: SHOP_TOKEN, deep: [{ header: `Bearer ${SHOP_TOKEN}` }] });
  const counts = [];
  for (const search of [SHOP_TOKEN, 'q8zW', 'SHOP_TOKEN', 'bearer [redacted]'])
    counts.push((await ask(SEARCH, { search })).totalCount);
  expect(counts).toEqual([0, 0, 0, 1]);

  const { id, escalations } = await reach(await start('breakable'), 'PAUSED');
  await resolve({ id: escalations[0].id, action: 'ABORT' });
  await reach(id, 'FAILED');
  const dismissal = { ids: await ask('{ deadLetterIds }'), reason: `Revoked ${SHOP_TOKEN}` };
  await ask('mutation($ids: [ID!]!, $reason: String!) { dismissDeadLetters(ids: $ids, reason: $reason) }', dismissal);
  const letters = await ask('{ deadLetters(filter: { dismissed: true }) { nodes { reason: dismissReason } } }');
  const trail = await ask('{ auditTrail(first: 1) { nodes { reason } } }');
  expect([...letters.nodes, ...trail.nodes]).toEqual(Array(2).fill({ reason: 'Revoked [redacted]' }));
});

test('a count stops where it is asked to', async () => {
  for (const n of [1, 2, 3]) await api.start('outside', { batch: `counted ${n}` });
  const counts = '{ runs(filter: { search: "counted" }) { two: totalCount(upTo: 2) all: totalCount(upTo: 9) } }';
  expect(await api.ask(counts)).toEqual({ two: 2, all: 3 });
});

test('cancelling by a search cancels only what it finds', async () => {
  const [kept, cancelled] = [
    await api.start('outside', { for: 'keep me' }),
    await api.start('outside', { for: 'drop me' }),
  ];
  await api.ask('mutation { cancelRuns(filter: { search: "DROP ME" }) { succeeded } }');
  await api.reach(cancelled, 'CANCELLED');
  await api.reach(kept, 'WAITING');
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
