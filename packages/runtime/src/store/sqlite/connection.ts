import { setTimeout as sleep } from 'node:timers/promises';
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';
import { columnList } from '../commit-rules.ts';
import { type Transaction, type Value, WAIT_MS } from '../database.ts';
import { CorruptDatabase, unavailable } from '../errors.ts';
import { explainSqliteError, isLocked } from './errors.ts';

const CACHED_STATEMENTS = 500;
const LONGEST_NAP_MS = 20;
const WRITES = /\b(INSERT|UPDATE|DELETE)\b/i;

/** The driver binds no `undefined`, and SQLite has no booleans. */
export function bound(value: unknown): unknown {
  if (typeof value === 'boolean') return Number(value);
  return value ?? null;
}

export function questionMarks(count: number): string {
  return Array(count).fill('?').join(', ');
}

/**
 * One connection, used by one caller at a time, so that no statement runs inside another caller's transaction.
 * The driver is synchronous, so its busy timeout would stop the event loop. This waits as long, but between turns.
 */
export class Connection {
  readonly #driver: DatabaseSyncInstance;
  readonly #statements = new Map<string, StatementSyncInstance>();
  /** Resolves once the last caller in line has had its turn. */
  #free: Promise<void> = Promise.resolve();

  /** `damage` is shared by a file's connections. Once one has found the file corrupt, none writes to it. */
  constructor(
    readonly file: string,
    private readonly damage: { found?: CorruptDatabase },
  ) {
    this.#driver = new DatabaseSync(file, { timeout: 0 });
  }

  /** For the holder of the connection. The statement is kept, as the driver frees one only when it is collected. */
  prepare(text: string, key = text): StatementSyncInstance {
    let statement = this.#statements.get(key);
    if (!statement) {
      if (this.#statements.size >= CACHED_STATEMENTS) this.#statements.clear();
      statement = this.#driver.prepare(text.replace(/\$(?=\d)/g, '?'));
      this.#statements.set(key, statement);
    }
    return statement;
  }

  /** For the holder of the connection. */
  exec(text: string): void {
    this.#driver.exec(text);
  }

  /** Runs `first` until no other process is in its way, and keeps the connection until `release` is called. */
  async hold<T>(first: () => T): Promise<{ result: T; release: () => void }> {
    const deadline = performance.now() + WAIT_MS;
    for (let napMs = 1; ; napMs = Math.min(napMs + 1, LONGEST_NAP_MS)) {
      const unlock = await this.#lock();
      const release = (): void => {
        try {
          this.#rollBack();
        } finally {
          unlock();
        }
      };
      try {
        if (!this.#driver.isOpen) throw unavailable(`The database ${this.file} has been closed.`);
        return { result: first(), release };
      } catch (error) {
        release();
        if (!isLocked(error) || performance.now() > deadline) throw this.#explained(error);
      }
      await sleep(napMs);
    }
  }

  /** `work` starts again if it meets a lock. */
  async use<T>(work: () => T): Promise<T> {
    const { result, release } = await this.hold(work);
    release();
    return result;
  }

  /** For the holder of the connection. A deferred transaction would fail at once if another process wrote meanwhile. */
  beginWriting(): void {
    if (this.damage.found) throw this.damage.found;
    this.exec('BEGIN IMMEDIATE');
  }

  /** For the holder of the connection. */
  atomically<T>(work: () => T): T {
    this.beginWriting();
    try {
      const result = work();
      this.exec('COMMIT');
      return result;
    } finally {
      this.#rollBack();
    }
  }

  /** For the holder of a transaction. SQLite ends one by itself on a full disk, and what followed would be committed. */
  within<T>(work: () => T): T {
    try {
      if (!this.#driver.isTransaction) throw unavailable(`A transaction on ${this.file} was rolled back. Try again.`);
      return work();
    } catch (error) {
      throw this.#explained(error);
    }
  }

  query<Row>(text: string, ...values: Value[]): Promise<Row[]> {
    return this.alone(text, () => this.#all<Row>(text, values));
  }

  /** Runs one statement outside any caller's transaction. */
  alone<T>(text: string, run: () => T): Promise<T> {
    return this.use(WRITES.test(text) ? () => this.atomically(run) : run);
  }

  /** `begin` must take every lock that `work` needs. */
  async transaction<T>(begin: () => void, work: (sql: Transaction) => Promise<T>): Promise<T> {
    const { release } = await this.hold(begin);
    try {
      const result = await work({
        query: async (text, ...values) => this.within(() => this.#all(text, values)),
        script: async (text) => this.within(() => this.exec(text)),
        insert: async (table, rows) => this.within(() => this.#insert(table, rows)),
      });
      this.within(() => this.exec('COMMIT'));
      return result;
    } finally {
      release();
    }
  }

  async close(): Promise<void> {
    const unlock = await this.#lock();
    try {
      this.#statements.clear();
      if (this.#driver.isOpen) this.#driver.close();
    } finally {
      unlock();
    }
  }

  /** Every commit comes here, and a library's mutex costs as much as one of its statements. */
  #lock(): Promise<() => void> {
    const before = this.#free;
    return new Promise((locked) => {
      this.#free = new Promise((unlock) => void before.then(() => locked(unlock)));
    });
  }

  #explained(thrown: unknown): unknown {
    const error = explainSqliteError(thrown, this.file);
    if (error instanceof CorruptDatabase) this.damage.found = error;
    return error;
  }

  #rollBack(): void {
    if (this.#driver.isOpen && this.#driver.isTransaction) this.exec('ROLLBACK');
  }

  #all<Row>(text: string, values: Value[]): Row[] {
    return this.prepare(text).all(...values.map(bound)) as Row[];
  }

  #insert(table: string, rows: Record<string, Value>[]): void {
    if (!rows[0]) return;
    const columns = Object.keys(rows[0]);
    const statement = this.prepare(
      `INSERT INTO "${table}" (${columnList(columns)}) VALUES (${questionMarks(columns.length)})`,
    );
    for (const row of rows) statement.run(...columns.map((name) => bound(row[name])));
  }
}
