import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';

const ROOT = join(import.meta.dirname, '../../../..');
/** The API is left out, as it has read models of its own. */
const FOLDERS = ['packages/runtime/src', 'packages/cluster/src', 'apps/cli/src'];
const EXEMPT = /^packages\/runtime\/src\/store\/|\.test\.ts$|\/testing\//;
const USES_TABLES = /\.(query|writing|reading)[<(]|\bdb\.\$?\w+[.(]|\.prisma\b|store\/generated\//;

test('SQL and Prisma are used only in the store', () => {
  const files = FOLDERS.flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' }).map((file) => join(folder, file)),
  ).filter((file) => /\.[jt]s$/.test(file));
  const users = files.filter((file) => USES_TABLES.test(readFileSync(join(ROOT, file), 'utf8')));

  expect(users.filter((file) => !EXEMPT.test(file))).toEqual([]);
  expect(users).toContain('packages/runtime/src/store/runs.ts');
});
