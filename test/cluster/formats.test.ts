import { DatabaseSync } from '@photostructure/sqlite';
import { moveTenant } from '@reweave/runtime';
import { afterAll, expect, test } from 'vitest';
import { readFixture } from '../formats/fixture-files.ts';
import { flowsSuite } from '../formats/flows-suite.ts';
import { statesSuite, upgrading } from '../formats/states-suite.ts';
import { startPostgres } from './postgres.ts';

const postgres = await startPostgres();
afterAll(() => postgres.close());

const loading = (fixture: string) => async () => {
  const database = await postgres.createDatabase();
  await postgres.query(readFixture(fixture).toString(), database);
  return { database };
};

statesSuite(loading('states-1.sql'));
flowsSuite(loading('flows-2.sql'));

test('signed runs of format 1 are whole when a move is the first thing that is done with them', async () => {
  const { settings } = await upgrading(async (project) => {
    project.write('.reweave/default/reweave.db', readFixture('states-1.db'));
    const released = new DatabaseSync(project.path('.reweave/default/reweave.db'));
    released.exec('UPDATE "Run" SET "ownerId" = NULL');
    released.close();
    return { database: await postgres.createDatabase() };
  });
  expect(await moveTenant(settings, 'default')).toEqual({ runs: 19, damaged: [] });
});
