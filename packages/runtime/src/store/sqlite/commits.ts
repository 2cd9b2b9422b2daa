// The commit path on SQLite: prepared statements on the bare driver, with no turn of the event loop inside a transaction.
import type Driver from 'libsql';
import { type Commit, changesOf } from '../commit.ts';
import * as rules from '../commit-rules.ts';
import type { CommitResult } from '../journal.ts';
import type { Rows } from '../rows.ts';
import { bound, type Connection, placeholders } from './connection.ts';
import type { PolledFeed } from './feed.ts';

const ADVANCE = `UPDATE "Run" SET ${rules.PROGRESS_COLUMNS.map((name) => `"${name}" = ?`).join(', ')}
  WHERE "id" = ? AND "fence" = ? AND "headSeq" BETWEEN ? AND ?`;
// SQLite rewrites the indexes on every column that an update names, changed or not, so these are set apart.
const RESTATE =
  'UPDATE "Run" SET "status" = $2, "level" = $3 WHERE "id" = $1 AND ("status" != $2 OR "level" IS NOT $3)';
const RELEASE = 'UPDATE "Run" SET "ownerId" = NULL, "wakeAt" = $2 WHERE "id" = $1';

export class CommitWriter {
  readonly #inserts = new Map<string, Driver.Statement>();

  constructor(
    private readonly connection: Connection,
    private readonly feed: PolledFeed,
    private readonly synchronous: 'normal' | 'full',
  ) {}

  write(commits: Commit[]): Promise<CommitResult[]> {
    const { connection } = this;
    const raised = this.synchronous === 'normal' && commits.some(({ durable }) => durable);
    return connection.use(() => {
      if (raised) connection.exec('PRAGMA synchronous = FULL');
      try {
        return connection.atomically(() => {
          const results = commits.map((commit) => this.#write(commit));
          this.feed.record(changesOf(commits, results));
          return results;
        });
      } finally {
        if (raised) connection.exec('PRAGMA synchronous = NORMAL');
      }
    });
  }

  #write(commit: Commit): CommitResult {
    const { run, rows, head } = commit;
    if (!this.#writeRun(commit)) {
      const [found] = this.connection.prepare(rules.FIND_EARLIER_TRY).all([run.id, head.seq]);
      return rules.refusalOf(commit, found as rules.EarlierTry | undefined);
    }
    for (const table of rules.TABLES) for (const row of rows[table]) this.#insert(table, row);
    for (const { id, answer } of commit.answers) this.#run(rules.ANSWER, [id, answer]);
    for (const { nodeId, generation } of commit.disproved) this.#run(rules.DISPROVE, [run.id, nodeId, generation]);
    return 'stored';
  }

  #writeRun({ run, follows, releases }: Commit): boolean {
    if (!follows) return this.#insert('Run', run);
    const progress = rules.PROGRESS_COLUMNS.map((name) => run[name]);
    if (!this.#run(ADVANCE, [...progress, run.id, run.fence, follows.fromSeq, follows.toSeq])) return false;
    this.#run(RESTATE, [run.id, run.status, run.level]);
    if (releases) this.#run(RELEASE, [run.id, run.wakeAt]);
    return true;
  }

  #run(text: string, values: unknown[]): boolean {
    return this.connection.prepare(text).run(values.map(bound)).changes > 0;
  }

  /** A table's rows all come from one function, so they have the same columns in the same order. */
  #insert(table: keyof Rows | 'Run', row: object): boolean {
    let statement = this.#inserts.get(table);
    if (!statement) {
      const columns = Object.keys(row);
      const conflict = table === 'Run' ? 'ON CONFLICT DO NOTHING' : rules.onConflict(table, columns);
      statement = this.connection.prepare(
        `INSERT INTO "${table}" (${rules.quoted(columns)}) VALUES (${placeholders(columns.length)}) ${conflict}`,
      );
      this.#inserts.set(table, statement);
    }
    return statement.run(Object.values(row).map(bound)).changes > 0;
  }
}
