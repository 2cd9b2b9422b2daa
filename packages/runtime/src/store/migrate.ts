import { ReweaveError } from '@reweave/engine';
import type { Database, Sql, Transaction } from './database.ts';
import { MIGRATIONS } from './generated/migrations.ts';

/** The number of migrations that a database has had. */
export const FORMAT_VERSION = MIGRATIONS.sqlite.length;

export interface Dialect {
  /** Gives a row with a `name` for each table. */
  listTables: string;
  /** Shuts out other processes' migrations until the transaction ends. */
  lock: string;
  /** Makes the event log append-only. It runs after any migration, as rebuilding a table drops its triggers. */
  guards: string;
}

export async function tablesOf(sql: Sql, dialect: Dialect): Promise<string[]> {
  return (await sql.query<{ name: string }>(dialect.listTables)).map(({ name }) => name);
}

async function versionOf(sql: Sql, { name, dialect }: Database, known: number): Promise<number> {
  const tables = await tablesOf(sql, dialect);
  if (tables.length === 0) return 0;
  const [format] = tables.includes('_format')
    ? await sql.query<{ version: number }>('SELECT "version" FROM "_format"')
    : [];
  if (!format) {
    throw new ReweaveError(
      'BAD_USER_INPUT',
      `${name} holds another program's tables. Give Reweave a place of its own.`,
    );
  }
  if (format.version > known) {
    throw new ReweaveError(
      'BAD_USER_INPUT',
      `${name} was written by a newer release of Reweave: its format is ${format.version}, and this release reads up to ${known}. Upgrade Reweave.`,
    );
  }
  return format.version;
}

async function apply(sql: Transaction, database: Database, migrations: string[]): Promise<void> {
  await sql.script(database.dialect.lock);
  // Another process may have done the work while this one waited.
  const version = await versionOf(sql, database, migrations.length);
  if (version === migrations.length) return;
  if (version === 0)
    await sql.script('CREATE TABLE "_format" ("version" INTEGER NOT NULL); INSERT INTO "_format" VALUES (0)');
  for (const migration of migrations.slice(version)) await sql.script(migration);
  await sql.script(database.dialect.guards);
  await sql.query('UPDATE "_format" SET "version" = $1', migrations.length);
}

/** Applies what is due, all or nothing. It takes no lock when nothing is. */
export async function migrate(database: Database, migrations = MIGRATIONS[database.provider]): Promise<void> {
  if ((await versionOf(database, database, migrations.length)) === migrations.length) return;
  await database.writing((sql) => apply(sql, database, migrations));
}
