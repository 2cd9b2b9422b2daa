import { DatabaseSync } from '@photostructure/sqlite';
import { type Store, signRuns, verifyRuns, withStore } from '@reweave/runtime';
import { expect, test } from 'vitest';
import { checksum } from '../../packages/runtime/src/store/chain.ts';
import { compactRun } from '../../packages/runtime/src/store/maintenance/compaction.ts';
import { migrate } from '../../packages/runtime/src/store/migrate.ts';
import { openSqlite } from '../../packages/runtime/src/store/sqlite/open.ts';
import { readFixture } from './fixture-files.ts';
import { type Install, statesSuite, upgrading } from './states-suite.ts';

const FILE = '.reweave/default/reweave.db';
const of = (workflow: string) => `"runId" = (SELECT "id" FROM "Run" WHERE "workflow" = '${workflow}')`;

/** Gives the node of the paused run that many megabytes. */
const padded = (field: string, size: number) =>
  `UPDATE "Node" SET "record" = json_set("record", '$.${field}', hex(zeroblob(${size} << 19))) WHERE ${of('paused')};
  UPDATE "Node" SET "checksum" = checksum("runId", "record") WHERE ${of('paused')}`;

/** The fixture, after these statements. */
function edited(statements = ''): Install {
  return async (project) => {
    project.write(FILE, readFixture('states-1.db'));
    const database = new DatabaseSync(project.path(FILE));
    database.function('checksum', checksum);
    database.exec(statements);
    database.close();
    return {};
  };
}

async function damagedIn(store: Store): Promise<string[]> {
  const workflows = [];
  for await (const { runId, intact } of verifyRuns(store))
    if (!intact) workflows.push((await store.db.run.findUniqueOrThrow({ where: { id: runId } })).workflow);
  return workflows;
}

const idOf = async ({ db }: Store, workflow: string) => (await db.run.findFirstOrThrow({ where: { workflow } })).id;
const load = async (store: Store, workflow: string) => store.ledger.load(await idOf(store, workflow));

statesSuite(edited());

test('damage from before the upgrade is still reported, and holds up no other run', async () => {
  const { settings } = await upgrading(
    edited(`DROP TRIGGER "Event_no_update";
      UPDATE "Event" SET "at" = 1 WHERE "seq" = 2 AND ${of('finished')};
      UPDATE "Node" SET "record" = '{' WHERE "id" = 'book' AND (${of('killed')} OR ${of('compacted')});
      UPDATE "RunSource" SET "input" = '1' WHERE ${of('paused')};
      UPDATE "Run" SET "record" = '' WHERE "workflow" = 'split'`),
  );
  await withStore(settings, 'default', async (store) => {
    expect(await damagedIn(store)).toEqual(['finished', 'paused', 'compacted', 'split', 'killed']);
    for (const workflow of ['paused', 'split', 'killed']) expect((await load(store, workflow)).strategy).toBe('ABORT');
    const { strategy, state } = await load(store, 'compacted');
    expect([strategy, state.nodes.get('book').phase]).toEqual(['REPLAY', { type: 'Done' }]);
  });
});

test('a converted run can be compacted, and without its snapshot it is read from its rows', async () => {
  const { settings } = await upgrading(edited());
  await withStore(settings, 'default', async (store) => {
    expect(await compactRun(store, await idOf(store, 'finished'))).toBe(true);
    expect(await damagedIn(store)).toEqual([]);
    const { state } = await load(store, 'split');
    await store.database.query(`DELETE FROM "Snapshot" WHERE ${of('split')}`);
    const loaded = await load(store, 'split');
    expect(loaded).toMatchObject({ strategy: 'CHECKPOINT', damage: expect.stringContaining('earlier format') });
    expect(loaded.state.nodes).toEqual(state.nodes);
  });
});

test('a run that is too large for a snapshot goes on from its rows', async () => {
  const { settings } = await upgrading(edited(padded('feedback', 66)));
  await withStore(settings, 'default', async (store) => {
    const { strategy, damage, head } = await load(store, 'paused');
    expect([strategy, damage, head.hash]).toEqual(['CHECKPOINT', undefined, expect.stringMatching(/^\w{64}$/)]);
  });
});

test('signed runs that were converted without their key are whole again once they are signed', async () => {
  const { settings } = await upgrading(edited());
  await withStore({ ...settings, signingKeyEnv: undefined }, 'default', async () => {});
  expect(await withStore({ ...settings, env: { SIGNING_KEY: 'another' } }, 'default', signRuns)).toBe(0);
  await withStore(settings, 'default', async (store) => {
    expect([(await damagedIn(store)).length, await signRuns(store), await damagedIn(store)]).toEqual([19, 19, []]);
  });
});

test('a conversion that is cut short keeps its finished batches, and the next start does the rest', async () => {
  // One large run ends the first batch.
  const { project, settings } = await upgrading(edited(padded('candidate', 10)));
  const database = await openSqlite(project.path(FILE), 'normal');
  await migrate(database);
  await database.query(`CREATE TRIGGER "stop" BEFORE UPDATE ON "Node" WHEN NEW."id" = 'read:2'
    BEGIN SELECT RAISE(FAIL, 'Cut short'); END`);
  await expect(withStore(settings, 'default', damagedIn)).rejects.toThrow('Cut short');
  expect(await database.query('SELECT * FROM "_Unconverted"')).toHaveLength(16);
  await database.query('DROP TRIGGER "stop"');
  await database.close();
  await withStore(settings, 'default', async (store) => {
    expect([await damagedIn(store), await store.db.snapshot.count()]).toEqual([[], 19]);
    expect([
      await store.db.value.count({ where: { text: { startsWith: '@' } } }),
      (await load(store, 'paused')).state.nodes.get('pay').candidate.length,
    ]).toEqual([1, 10 << 20]);
  });
});
