// The commit path on PostgreSQL: a few statements, however many commits share the transaction, unless rows are large.
import { type Commit, changesOf } from '../commit.ts';
import * as rules from '../commit-rules.ts';
import type { Sql } from '../database.ts';
import type { CommitResult } from '../journal.ts';
import { movesOf } from '../places.ts';
import { inBatches, TEXT_PER_STATEMENT } from '../statements.ts';
import type { NotifiedFeed } from './feed.ts';
import { insertFromJson, type Pool } from './pool.ts';

const ADVANCE = `UPDATE "Run" AS old SET
    ${[...rules.PROGRESS_COLUMNS, 'status', 'level'].map((name) => `"${name}" = run."${name}"`).join(', ')},
    "tallied" = FALSE,
    "ownerId" = CASE WHEN "releases" THEN NULL ELSE old."ownerId" END,
    "wakeAt" = CASE WHEN "expectsNews" AND old."woken" THEN run."updatedAt" WHEN "releases" THEN run."wakeAt" ELSE old."wakeAt" END,
    "woken" = old."woken" AND (NOT "releases" OR "expectsNews" IS TRUE),
    "sentAt" = CASE WHEN "releases" THEN NULL ELSE old."sentAt" END
  FROM json_to_recordset($1) AS commits ("row" json, "releases" boolean, "expectsNews" boolean, "fromSeq" int, "toSeq" int),
    json_populate_record(NULL::"Run", "row") AS run
  WHERE old."id" = ANY (string_to_array($2, ' ')) AND old."id" = run."id" AND old."fence" = run."fence"
    AND old."headSeq" BETWEEN "fromSeq" AND "toSeq"
  RETURNING old."id"`;

const LOCK_LINES = `SELECT pg_advisory_xact_lock(hashtext(current_schema()), "key")
  FROM (SELECT DISTINCT hashtext("line") AS "key" FROM unnest(string_to_array($1, ' ')) AS "line" ORDER BY 1) AS "keys"`;

/** In one order and before any run's row, as whoever has a line goes on to wake the runs that wait in it. */
async function lockLines(sql: Sql, commits: Commit[]): Promise<void> {
  const lines = commits.flatMap(({ move }) => move?.line ?? []);
  if (lines.length > 0) await sql.query(LOCK_LINES, lines.join(' '));
}

/** The ids of the runs whose rows took their commits. Those rows stay locked, so no claim comes between. */
async function writeRuns(sql: Sql, commits: Commit[]): Promise<Set<string>> {
  const started = commits.filter(({ follows }) => !follows).map(({ run }) => run);
  const advanced = commits.flatMap(({ run, follows, releases, expectsNews }) =>
    follows ? [{ row: run, releases, expectsNews, ...follows }] : [],
  );
  const written: { id: string }[][] = [];
  if (started[0]) {
    const insert = `${insertFromJson('Run', Object.keys(started[0]), 1)} ORDER BY "workflow", "idempotencyKey"`;
    written.push(await sql.query(`${insert} ON CONFLICT DO NOTHING RETURNING "id"`, JSON.stringify(started)));
  }
  if (advanced[0]) {
    written.push(await sql.query(ADVANCE, JSON.stringify(advanced), advanced.map(({ row }) => row.id).join(' ')));
  }
  return new Set(written.flat().map(({ id }) => id));
}

async function writeRows(sql: Sql, commits: Commit[]): Promise<void> {
  const inserts: string[] = [];
  const values: string[] = [];
  const send = (): Promise<unknown> => sql.query(`WITH ${inserts.splice(0).join(', ')} SELECT`, ...values.splice(0));
  for (const table of rules.TABLES) {
    for (const rows of inBatches(commits.flatMap((commit): object[] => commit.rows[table]))) {
      const columns = Object.keys(rows[0] as object);
      const argument = values.push(JSON.stringify(rows));
      inserts.push(
        `"into${argument}" AS (${insertFromJson(table, columns, argument)} ${rules.onConflict(table, columns)})`,
      );
      if (values.reduce((sum, { length }) => sum + length, 0) > TEXT_PER_STATEMENT) await send();
    }
  }
  if (inserts.length > 0) await send();
  for (const { run, answers, disproved } of commits) {
    for (const { id, answer } of answers) await sql.query(rules.ANSWER, id, answer);
    for (const { nodeId, generation } of disproved) await sql.query(rules.DISPROVE, run.id, nodeId, generation);
  }
  const moves = movesOf(commits);
  for (let next = moves.next(); !next.done; ) next = moves.next(await sql.query(...next.value));
}

async function refusal(sql: Sql, commit: Commit): Promise<CommitResult> {
  const [found] = await sql.query<rules.EarlierTry>(rules.FIND_EARLIER_TRY, commit.run.id, commit.head.seq);
  return rules.refusalOf(commit, found);
}

export function writeCommits(pool: Pool, feed: NotifiedFeed, commits: Commit[]): Promise<CommitResult[]> {
  // Every commit is synced: the server can crash while its clients live on, and they must not get ahead of it.
  const begin = `BEGIN ISOLATION LEVEL READ COMMITTED;
    SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`;
  return pool.transaction(begin, async (sql) => {
    await lockLines(sql, commits);
    const written = await writeRuns(sql, commits);
    await writeRows(
      sql,
      commits.filter(({ run }) => written.has(run.id)),
    );
    const results: CommitResult[] = [];
    for (const commit of commits) results.push(written.has(commit.run.id) ? 'stored' : await refusal(sql, commit));
    await feed.record(sql, changesOf(commits, results));
    return results;
  });
}
