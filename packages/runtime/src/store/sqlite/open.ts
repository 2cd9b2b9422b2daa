import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Database, TRANSACTION_OPTIONS } from '../database.ts';
import { withClearErrors } from '../errors.ts';
import { PrismaClient } from '../generated/sqlite/client.ts';
import type { Dialect } from '../migrate.ts';
import { CommitWriter } from './commits.ts';
import { Connection } from './connection.ts';
import { explain } from './errors.ts';
import { PolledFeed } from './feed.ts';

const DIALECT: Dialect = {
  listTables: `SELECT "name" FROM sqlite_schema WHERE "type" = 'table' AND "name" NOT LIKE 'sqlite%'`,
  // BEGIN IMMEDIATE is the lock.
  lock: '',
  guards: `
    CREATE TRIGGER IF NOT EXISTS "Event_no_update" BEFORE UPDATE ON "Event"
      WHEN NEW."data" NOT LIKE '{"$digest":%'
        OR (NEW."runId", NEW."seq", NEW."type", NEW."at", NEW."hash") != (OLD."runId", OLD."seq", OLD."type", OLD."at", OLD."hash")
      BEGIN SELECT RAISE(FAIL, 'Events are append-only'); END;
    CREATE TRIGGER IF NOT EXISTS "Event_no_delete" BEFORE DELETE ON "Event"
      WHEN EXISTS (SELECT 1 FROM "Run" WHERE "id" = OLD."runId")
      BEGIN SELECT RAISE(FAIL, 'Events are append-only'); END;`,
};

// Foreign keys are off, or a migration that rebuilds a table would delete its children. No model declares one.
// Each WAL checkpoint syncs the disk twice, so they are spaced further apart than by default.
const PRAGMAS = `PRAGMA journal_mode = WAL; PRAGMA foreign_keys = OFF; PRAGMA wal_autocheckpoint = 4000;
  PRAGMA journal_size_limit = ${32 * 2 ** 20}; PRAGMA cache_size = -8000`;

async function connect(file: string, pragmas: string): Promise<Connection> {
  let connection: Connection | undefined;
  try {
    // Results and prompts are for this user alone.
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    connection = new Connection(file);
    await connection.use(() => connection?.exec(pragmas));
    return connection;
  } catch (error) {
    await connection?.close();
    throw explain(error, file);
  }
}

export async function openSqlite(file: string, synchronous: 'normal' | 'full'): Promise<Database> {
  const connection = await connect(file, `${PRAGMAS}; PRAGMA synchronous = ${synchronous}`);
  const reader = await connect(file, 'PRAGMA query_only = ON');
  const feed = new PolledFeed(connection);
  const writer = new CommitWriter(connection, feed, synchronous);
  const adapter = {
    provider: 'sqlite',
    adapterName: '@prisma/adapter-libsql',
    // It brings network clients with it, which a command that makes no Prisma query need not load.
    connect: async () => new (await import('./adapter.ts')).SharedConnectionAdapter(connection).connect(),
  } as const;
  const prisma = withClearErrors(new PrismaClient({ adapter, transactionOptions: TRANSACTION_OPTIONS }));
  return {
    provider: 'sqlite',
    name: `The database ${file}`,
    dialect: DIALECT,
    prisma,
    feed,
    query: (text, ...values) => connection.query(text, ...values),
    reading: (work) => reader.transaction('BEGIN; PRAGMA schema_version', work),
    writing: (work) => connection.transaction('BEGIN IMMEDIATE', work),
    commit: (commits) => writer.write(commits),
    async close() {
      await prisma.$disconnect();
      await reader.close();
      // The driver really closes only when it is collected, too late to leave the data in one file. If this cannot be
      // done, the WAL keeps it.
      await connection.use(() => connection.exec('PRAGMA wal_checkpoint(TRUNCATE)')).catch(() => {});
      await connection.close();
    },
  };
}
