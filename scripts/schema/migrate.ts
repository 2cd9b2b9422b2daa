// Writes the migration from the last release's models to the current ones. The first after a release needs a name.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PrismaLibSql } from '@prisma/adapter-libsql';
import { diff } from './diff.ts';
import { hasRelease, RELEASED_FILES } from './release.ts';
import { MIGRATIONS, migrationNames, PROVIDERS, prismaSchemaOf, RELEASED, ROOT } from './sources.ts';

const TUNING = {
  // Prisma gives it to every integer key, and it costs each commit one more page.
  // A trigger that names a table keeps it from being rebuilt. The store makes it again after every migration.
  sqlite: (sql: string): string =>
    `DROP TRIGGER IF EXISTS "Event_no_delete";\n\n${sql.replaceAll(' AUTOINCREMENT', '')}`,
  // Ids must sort as they do in SQLite, whatever the server's locale.
  postgresql: (sql: string): string => sql.replaceAll('" TEXT', '" TEXT COLLATE "C"'),
};

function stop(message: string): never {
  console.error(message);
  process.exit(1);
}

function nameOfMigration(label: string | undefined): string {
  const unreleased = migrationNames()[RELEASED];
  if (unreleased && label) stop(`${unreleased} is not released, so the change goes there. Run it with no name.`);
  if (unreleased) return unreleased;
  if (!label) stop('Every migration is released, and stays as it is. Name a new one: npm run schema -- <name>');
  return `${String(RELEASED + 1).padStart(3, '0')}_${label.replace(/\W+/g, '_')}`;
}

if (!hasRelease()) stop("This needs the last release's commit. In a shallow clone, run: git fetch --unshallow");
if (migrationNames(RELEASED_FILES).length !== RELEASED)
  stop(`Set COMMIT in scripts/schema/release.ts to a commit of format ${RELEASED}.`);
const folder = join(ROOT, MIGRATIONS, nameOfMigration(process.argv[2]));

for (const provider of PROVIDERS) {
  const released = { schema: prismaSchemaOf(provider, RELEASED_FILES) };
  const sql = await diff(new PrismaLibSql({ url: ':memory:' }), released, prismaSchemaOf(provider));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${provider}.sql`), TUNING[provider](sql));
}
await import('./generate.ts');
