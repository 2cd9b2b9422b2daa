import { afterAll } from 'vitest';
import { readFixture } from '../formats/fixture-files.ts';
import { flowsSuite } from '../formats/flows-suite.ts';
import { statesSuite } from '../formats/states-suite.ts';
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
