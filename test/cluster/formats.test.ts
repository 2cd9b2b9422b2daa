import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { afterAll } from 'vitest';
import { statesSuite } from '../formats/states-suite.ts';
import { startPostgres } from './postgres.ts';

const postgres = await startPostgres();
afterAll(() => postgres.close());

statesSuite(async () => {
  const database = await postgres.createDatabase();
  const dump = gunzipSync(readFileSync(new URL('../formats/states-1.sql.gz', import.meta.url)));
  await postgres.query(dump.toString(), database);
  return { database };
});
