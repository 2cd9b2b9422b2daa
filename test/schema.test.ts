import { join } from 'node:path';
import { PrismaLibSql } from '@prisma/adapter-libsql';
import { expect, test } from 'vitest';
import { MIGRATIONS } from '../packages/runtime/src/store/generated/migrations.ts';
import { scratchDirectory } from '../packages/runtime/src/store/testing/scratch-store.ts';
import { diff } from '../scripts/schema/diff.ts';
import { migrationNames, migrationsOf, PROVIDERS, prismaSchemaOf, tableChanges } from '../scripts/schema/sources.ts';

test('the migrations lead to the Prisma schema', async () => {
  const adapter = new PrismaLibSql({ url: `file:${join(scratchDirectory(), 'drift.db')}` });
  const connection = await adapter.connect();
  for (const name of migrationNames()) await connection.executeScript(tableChanges(name, 'sqlite'));
  await connection.dispose();
  expect(await diff(adapter, 'database', prismaSchemaOf('sqlite')), 'Run `npm run schema`').toBe('');
  expect(await diff(adapter, 'database', `${prismaSchemaOf('sqlite')}\nmodel Drifted {\n id Int @id\n}`)).toContain(
    'Drifted',
  );
});

test.each(PROVIDERS)('the embedded %s migrations are the committed ones', (provider) => {
  expect(MIGRATIONS[provider], 'Run `npm run generate`').toEqual(migrationsOf(provider));
});
