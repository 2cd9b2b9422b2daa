import { backup, loadSettings, openRuntime, parseWorkflow, verifyRun } from '@reweave/runtime';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { scratchDirectory, scratchStore } from '../../packages/runtime/src/store/testing/scratch-store.ts';
import { ScriptedRun } from '../../packages/runtime/src/store/testing/scripted-run.ts';
import { claim } from '../recovery/stage.ts';
import { startPooler } from './pooler.ts';
import { type Postgres, startPostgres } from './postgres.ts';

let postgres: Postgres;
let pooler: Awaited<ReturnType<typeof startPooler>>;
beforeAll(async () => {
  postgres = await startPostgres();
  pooler = await startPooler(postgres, 'transaction');
});
afterAll(async () => {
  await pooler?.close();
  await postgres?.close();
});

test('tenants that share two sessions stay apart, and leave nothing on them', async () => {
  const direct = await postgres.createDatabase();
  const database = pooler.before(direct);
  const directory = scratchDirectory();
  const settings = await loadSettings({ directory, config: { database }, env: { PATH: process.env.PATH } });
  const work = async (tenant: string) => {
    const runtime = await openRuntime({ settings, tenant, mode: 'serve' });
    onTestFinished(() => runtime.close());
    const { runs, store, tasks } = runtime;
    const nodes = { ask: { worker: 'shared' }, say: { needs: ['ask'], run: ['echo', '{{ needs.ask }}'] } };
    const workflow = await parseWorkflow({ nodes }, { name: tenant, directory }, settings);
    const ids = await Promise.all([...'abcdefgh'].map((key) => runs.start(workflow, { idempotencyKey: key })));
    for (let left = ids.length; left > 0; ) {
      for (const { token } of await claim(runtime, 'shared')) {
        await tasks.complete(token, tenant);
        left -= 1;
      }
    }
    for (const id of ids) {
      await runs.rested(id);
      expect((await store.ledger.read(id)).head.output).toEqual({ say: tenant });
      expect(await verifyRun(store, id)).toMatchObject({ intact: true });
    }
    const [raw] = await store.db.$transaction((tx) => tx.$queryRaw`SELECT max("workflow") AS "name" FROM "Run"`);
    expect([raw.name, await backup(store, scratchDirectory())]).toMatchObject([tenant, { runs: 8 }]);
    expect(await postgres.query(`SELECT "id" FROM reweave_${tenant}."Run" ORDER BY 1`, direct)).toEqual(
      ids.toSorted().map((id) => ({ id })),
    );
  };
  await Promise.all(['north', 'south', 'east'].map(work));

  const leftovers = `SELECT name FROM pg_settings WHERE source = 'session' AND name != 'application_name'
    UNION SELECT pg_listening_channels() UNION SELECT name FROM pg_prepared_statements`;
  for (let look = 0; look < 6; look++) expect(await postgres.query(leftovers, database)).toEqual([]);
});

test("another program's setting on a session misleads no statement, and changes are heard", async () => {
  const database = pooler.before(await postgres.createDatabase());
  const [north, south] = [await scratchStore({ database }, 'north'), await scratchStore({ database }, 'south')];
  const listener = await scratchStore({ database }, 'north');
  const heard: string[] = [];
  listener.changes.subscribe(({ id }) => heard.push(id));
  for (let round = 0; round < 6; round++) await postgres.query('SET search_path = reweave_south', database);
  const run = new ScriptedRun(north);
  await Promise.all([run.commit(), new ScriptedRun(north).commit()]);
  expect([await north.database.query('SELECT 1 FROM "Run"'), await south.db.run.count()]).toMatchObject([[{}, {}], 0]);
  await expect.poll(() => heard).toContain(run.id);
});

test('a pooler in statement mode is refused by name', async () => {
  const strict = await startPooler(postgres, 'statement');
  onTestFinished(strict.close);
  await expect(scratchStore({ database: strict.before(postgres.url) })).rejects.toThrow('pooler in statement mode');
});
