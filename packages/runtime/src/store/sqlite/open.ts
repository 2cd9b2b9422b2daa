import { mkdirSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { PROBE } from '../changes.ts';
import { type Database, TRANSACTION_OPTIONS } from '../database.ts';
import { type CorruptDatabase, withClearErrors } from '../errors.ts';
import { PrismaClient } from '../generated/sqlite/client.ts';
import type { Dialect } from '../migrate.ts';
import { adapterOn } from './adapter.ts';
import { CommitWriter } from './commits.ts';
import { Connection } from './connection.ts';
import { explainSqliteError } from './errors.ts';
import { PolledFeed } from './feed.ts';
import { WalFlusher } from './wal-flusher.ts';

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

/** The terms of the search index. It holds no data, so it is no part of the file. */
const TRIGRAM_LIST = `CREATE VIRTUAL TABLE temp."_RunTrigramList" USING fts5vocab (main, "_RunTrigrams", 'row')`;

const LEAST_FREE_BYTES = 2 ** 16;

async function connect(file: string, pragmas: string, damage: { found?: CorruptDatabase }): Promise<Connection> {
  let connection: Connection | undefined;
  try {
    // Results and prompts are for this user alone.
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    connection = new Connection(file, damage);
    await connection.use(() => connection?.exec(pragmas));
    return connection;
  } catch (error) {
    await connection?.close();
    throw explainSqliteError(error, file);
  }
}

export async function openSqlite(file: string, synchronous: 'normal' | 'full'): Promise<Database> {
  const damage = {};
  const connection = await connect(file, `${PRAGMAS}; PRAGMA synchronous = ${synchronous}; ${TRIGRAM_LIST}`, damage);
  const reader = await connect(file, 'PRAGMA query_only = ON', damage);
  const feed = new PolledFeed(connection);
  const writer = new CommitWriter(connection, feed, synchronous);
  const flusher = new WalFlusher(file);
  const adapter = adapterOn(connection);
  const prisma = withClearErrors(new PrismaClient({ adapter, transactionOptions: TRANSACTION_OPTIONS }));
  return {
    provider: 'sqlite',
    name: `The database ${file}`,
    dialect: DIALECT,
    prisma,
    feed,
    query: (text, ...values) => connection.query(text, ...values),
    reading: (work) => reader.transaction(() => reader.exec('BEGIN; PRAGMA schema_version'), work),
    writing: (work) => connection.transaction(() => connection.beginWriting(), work),
    async commit(commits) {
      const results = await writer.write(commits);
      flusher.noteWritten(commits.reduce((events, { rows }) => events + rows.Event.length, 0));
      return results;
    },
    async probe() {
      await feed.send([PROBE]);
      // The WAL writes over its own space for a while, so a small write can succeed on a full disk.
      const { blocks, bfree, bavail, bsize } = statfsSync(file);
      const freeBytes = bsize * (process.getuid?.() === 0 ? bfree : bavail);
      if (blocks > 0 && freeBytes < LEAST_FREE_BYTES) throw explainSqliteError({ code: 'ENOSPC' }, file);
    },
    async close() {
      await prisma.$disconnect();
      await reader.close();
      await flusher.idle();
      // The driver really closes only when its statements are collected, too late to leave the data in one file. If this cannot be
      // done, the WAL keeps it.
      await connection.use(() => connection.exec('PRAGMA wal_checkpoint(TRUNCATE)')).catch(() => {});
      await connection.close();
    },
  };
}
