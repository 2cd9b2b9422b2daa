// The commit path on SQLite: prepared statements on the bare driver, with no turn of the event loop inside a transaction.
import type { StatementSyncInstance } from '@photostructure/sqlite';
import { type Commit, changesOf } from '../commit.ts';
import * as rules from '../commit-rules.ts';
import type { CommitResult } from '../journal.ts';
import { movesOf } from '../places.ts';
import type { Rows } from '../rows.ts';
import { inBatches } from '../statements.ts';
import { bound, type Connection, questionMarks } from './connection.ts';
import type { PolledFeed } from './feed.ts';

const PROGRESS = rules.PROGRESS_COLUMNS.map((name) => `"${name}" = ?`).join(', ');
const OWNED = '"id" = ? AND "fence" = ? AND "headSeq" BETWEEN ? AND ?';
// SQLite rewrites the indexes on every column that an update names, changed or not, so the usual step names none.
const ADVANCE = `UPDATE "Run" SET ${PROGRESS} WHERE "status" = ? AND "level" IS ? AND NOT "tallied" AND ${OWNED}`;
const RESTATE = `UPDATE "Run" SET ${PROGRESS}, "status" = ?, "level" = ?, "tallied" = FALSE WHERE ${OWNED}`;
const RELEASE = `UPDATE "Run" SET "ownerId" = NULL, "woken" = "woken" AND ?,
  "wakeAt" = CASE WHEN "woken" AND ? THEN "updatedAt" ELSE ? END WHERE "id" = ?`;

/** A call of the driver costs as much as a small row does, so rows go in together. */
const ROWS_A_STATEMENT = 32;

/** With OR FAIL SQLite keeps no journal for the statement. A failure ends the whole transaction anyway. */
function insertText(table: keyof Rows | 'Run', columns: string[], count: number): string {
  const conflict = table === 'Run' ? 'ON CONFLICT DO NOTHING' : rules.onConflict(table, columns);
  const rows = Array(count).fill(`(${questionMarks(columns.length)})`);
  return `INSERT OR FAIL INTO "${table}" (${rules.columnList(columns)}) VALUES ${rows.join(', ')} ${conflict}`;
}

export class CommitWriter {
  readonly #inserts = new Map<string, StatementSyncInstance>();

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
          const written = commits.map((commit) => this.#writeRun(commit));
          this.#writeRows(commits.filter((_, index) => written[index]));
          const results = commits.map((commit, index) => (written[index] ? 'stored' : this.#refusal(commit)));
          this.feed.record(changesOf(commits, results));
          return results;
        });
      } finally {
        if (raised) connection.exec('PRAGMA synchronous = NORMAL');
      }
    });
  }

  #refusal(commit: Commit): CommitResult {
    const [found] = this.connection.prepare(rules.FIND_EARLIER_TRY).all(commit.run.id, commit.head.seq);
    return rules.refusalOf(commit, found as rules.EarlierTry | undefined);
  }

  #writeRows(commits: Commit[]): void {
    for (const table of rules.TABLES) {
      const rows: object[] = [];
      for (const commit of commits) for (const row of commit.rows[table]) rows.push(row);
      if (rows.length > 0) for (const batch of inBatches(rows, ROWS_A_STATEMENT)) this.#insert(table, batch);
    }
    for (const { answers } of commits) for (const { id, answer } of answers) this.#run(rules.ANSWER, [id, answer]);
    const moves = movesOf(commits);
    for (let next = moves.next(); !next.done; ) {
      const [text, ...values] = next.value;
      next = moves.next(this.connection.prepare(text).all(...values.map(bound)) as { runId: string }[]);
    }
  }

  #writeRun({ run, follows, releases, expectsNews }: Commit): boolean {
    if (!follows) return this.#insert('Run', [run]);
    const values: unknown[] = rules.PROGRESS_COLUMNS.map((name) => run[name]);
    values.push(run.status, run.level, run.id, run.fence, follows.fromSeq, follows.toSeq);
    if (!this.#run(ADVANCE, values) && !this.#run(RESTATE, values)) return false;
    if (releases) this.#run(RELEASE, [expectsNews, expectsNews, run.wakeAt, run.id]);
    return true;
  }

  #run(text: string, values: unknown[]): boolean {
    return this.connection.prepare(text).run(...values.map(bound)).changes > 0;
  }

  /** A table's rows all come from one function, so they have the same columns in the same order. */
  #insert(table: keyof Rows | 'Run', rows: object[]): boolean {
    const key = `${table} ${rows.length}`;
    let statement = this.#inserts.get(key);
    if (!statement) {
      statement = this.connection.prepare(insertText(table, Object.keys(rows[0] as object), rows.length));
      this.#inserts.set(key, statement);
    }
    const values: unknown[] = [];
    for (const row of rows) for (const column in row) values.push(bound(row[column as keyof object]));
    return statement.run(...values).changes > 0;
  }
}
