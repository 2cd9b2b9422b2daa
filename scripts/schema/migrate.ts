// `npm run schema -- <name>` writes a new migration. With no name it rewrites the latest, which must be unreleased.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PrismaLibSql } from '@prisma/adapter-libsql';
import { diff } from './diff.ts';
import { MIGRATIONS, migrationNames, PROVIDERS, RELEASED, schemaAfter, schemaOf } from './sources.ts';

const TUNING = {
  // Prisma gives it to every integer key, and it costs each commit one more page.
  // A trigger that names a table keeps it from being rebuilt. The store makes it again after every migration.
  sqlite: (sql: string): string =>
    `DROP TRIGGER IF EXISTS "Event_no_delete";\n\n${sql.replaceAll(' AUTOINCREMENT', '')}`,
  // Ids must sort as they do in SQLite, whatever the server's locale.
  postgresql: (sql: string): string => sql.replaceAll('" TEXT', '" TEXT COLLATE "C"'),
};

const [label] = process.argv.slice(2);
const names = migrationNames();
if (label) names.push(`${String(names.length + 1).padStart(3, '0')}_${label.replace(/\W+/g, '_')}`);
if (names.length <= RELEASED) {
  console.error(
    `${names.at(-1)} has been released, so it stays as it is. Name a new migration: npm run schema -- <name>`,
  );
  process.exit(1);
}
const [previous, folder] = [names.at(-2), join(MIGRATIONS, String(names.at(-1)))];

for (const provider of PROVIDERS) {
  const schema = schemaOf(provider);
  const from = previous ? { schema: schemaAfter(previous, provider) } : 'empty';
  const sql = await diff(new PrismaLibSql({ url: ':memory:' }), from, schema);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${provider}.sql`), TUNING[provider](sql));
  writeFileSync(join(folder, `${provider}.prisma`), schema.replace(/^\s*\/\/.*\n/gm, ''));
}
await import('./generate.ts');
