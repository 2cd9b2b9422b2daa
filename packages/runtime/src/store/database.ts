import type { Change } from './changes.ts';
import type { Commit } from './commit.ts';
import type { PrismaClient } from './generated/sqlite/client.ts';
import type { CommitResult } from './journal.ts';
import type { Dialect } from './migrate.ts';

export type Value = string | number | boolean | Uint8Array | null;

/** SQL that both databases understand: quoted names, and `$1` for the first argument. SQLite reads booleans as 0 and 1. */
export interface Sql {
  query<Row>(text: string, ...values: Value[]): Promise<Row[]>;
}

export interface Transaction extends Sql {
  /** Runs several statements, with no arguments. */
  script(text: string): Promise<void>;
  /** Each row must have every column of the first. */
  insert(table: string, rows: Record<string, Value>[]): Promise<void>;
}

/** Carries changes between processes. */
export interface Feed {
  /** Called once the tables are there. */
  start(): Promise<void>;
  send(changes: Change[]): Promise<void>;
  /** Delivers what other processes change from now on, until the function that it returns is called. */
  listen(deliver: (changes: Change[]) => void): () => void;
}

/** What differs between SQLite and PostgreSQL. Whatever cannot reach or write the database rejects with `UNAVAILABLE`. */
export interface Database extends Sql {
  provider: 'sqlite' | 'postgresql';
  /** For messages. It holds no password. */
  name: string;
  dialect: Dialect;
  prisma: PrismaClient;
  feed: Feed;
  /** Sees the database as of one moment, and holds up no writer. */
  reading<T>(work: (sql: Sql) => Promise<T>): Promise<T>;
  /** One transaction. `work` must use only `sql`, as the rest of the store may be waiting for it. */
  writing<T>(work: (sql: Transaction) => Promise<T>): Promise<T>;
  /** One transaction, which also tells other processes of the commits that are stored. */
  commit(commits: Commit[]): Promise<CommitResult[]>;
  /** Makes a small write, to learn whether it can. */
  probe(): Promise<void>;
  close(): Promise<void>;
}

/** How long a statement waits for another process's lock, or for a connection. */
export const WAIT_MS = 5000;

/** Prisma's own limits would end a transaction that is only waiting its turn. */
export const TRANSACTION_OPTIONS = { maxWait: 3 * WAIT_MS, timeout: 3 * WAIT_MS };
