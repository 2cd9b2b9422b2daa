import { expect, test } from 'vitest';
import { integritySuite } from '../testing/integrity-suite.ts';
import { scratchDirectory, scratchStore } from '../testing/scratch-store.ts';
import { upkeepSuite } from '../testing/upkeep-suite.ts';
import { RUN_TABLES } from './retention.ts';

const newPlace = async () => ({ dataDirectory: scratchDirectory() });

integritySuite(newPlace);
upkeepSuite(newPlace);

test('retention knows every table that hangs on a run', async () => {
  const tables = await (await scratchStore()).database.query<{ name: string }>(
    `SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.name = 'runId'
      AND t.name NOT GLOB '_*' ORDER BY 1`,
  );
  expect(tables.map(({ name }) => name)).toEqual([...RUN_TABLES, 'RememberedFix', 'ReplayItem', 'RunTally'].sort());
});
