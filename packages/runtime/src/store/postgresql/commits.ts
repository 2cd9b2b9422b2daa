// The commit path on PostgreSQL. A group of commits is as a rule one prepared statement, and so one round trip.

import { type Commit, changesOf } from '../commit.ts';
import * as rules from '../commit-rules.ts';
import type { Sql } from '../database.ts';
import type { CommitResult } from '../journal.ts';
import { movesOf } from '../places.ts';
import type { Rows } from '../rows.ts';
import { inBatches, TEXT_PER_STATEMENT, textLength } from '../statements.ts';
import { Compound } from './compound.ts';
import type { NotifiedFeed } from './feed.ts';
import { insertFromJson, jsonOf, type Pool } from './pool.ts';

// Every commit is synced: the server can crash while its clients live on, and they must not get ahead of it.
const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED;
  SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`;

/** A row is written only if its run's row took the commit. That row stays locked, so no claim comes between. */
const IS_WRITTEN = '"runId" = ANY (ARRAY(TABLE "written"))';

interface TableRows {
  table: keyof Rows;
  rows: object[];
}

/** `runs` and `terms` are JSON arrays, read side by side. `ids` repeats the ids, so that any plan finds the rows by their key. */
const advance = (runs: string, terms: string, ids: string): string => `UPDATE "Run" AS old SET
    ${[...rules.PROGRESS_COLUMNS, 'status', 'level'].map((name) => `"${name}" = run."${name}"`).join(', ')},
    "tallied" = FALSE,
    "ownerId" = CASE WHEN "releases" THEN NULL ELSE old."ownerId" END,
    "wakeAt" = CASE WHEN "expectsNews" AND old."woken" THEN run."updatedAt" WHEN "releases" THEN run."wakeAt" ELSE old."wakeAt" END,
    "woken" = old."woken" AND (NOT "releases" OR "expectsNews" IS TRUE),
    "sentAt" = CASE WHEN "releases" THEN NULL ELSE old."sentAt" END
  FROM ROWS FROM (json_populate_recordset(NULL::"Run", ${runs}),
    json_to_recordset(${terms}) AS ("releases" boolean, "expectsNews" boolean, "fromSeq" int, "toSeq" int)) AS run
  WHERE old."id" = ANY (string_to_array(${ids}, ' ')) AND old."id" = run."id" AND old."fence" = run."fence"
    AND old."headSeq" BETWEEN "fromSeq" AND "toSeq"
  RETURNING old."id"`;

const LOCK_LINES = `SELECT pg_advisory_xact_lock(hashtext(current_schema()), "key")
  FROM (SELECT DISTINCT hashtext("line") AS "key" FROM unnest(string_to_array($1, ' ')) AS "line" ORDER BY 1) AS "keys"`;

/** In one order and before any run's row, as whoever has a line goes on to wake the runs that wait in it. */
async function lockLines(sql: Sql, commits: Commit[]): Promise<void> {
  const lines = commits.flatMap(({ move }) => move?.line ?? []);
  if (lines.length > 0) await sql.query(LOCK_LINES, lines.join(' '));
}

/** Gives the query for the ids of the runs whose rows take their commits. */
function addRuns(statement: Compound, commits: Commit[]): string {
  const started = commits.filter(({ follows }) => !follows).map(({ run }) => run);
  const advanced = commits.filter(({ follows }) => follows);
  if (started[0]) {
    const insert = insertFromJson('Run', Object.keys(started[0]), statement.argument(jsonOf(started)));
    statement.add(`${insert} ORDER BY "workflow", "idempotencyKey" ON CONFLICT DO NOTHING RETURNING "id"`, 'started');
  }
  if (advanced[0]) {
    const runs = statement.argument(jsonOf(advanced.map(({ run }) => run)));
    const terms = advanced.map(({ releases, expectsNews, follows }) => ({ releases, expectsNews, ...follows }));
    const ids = statement.argument(advanced.map(({ run }) => run.id).join(' '));
    statement.add(advance(runs, statement.argument(jsonOf(terms)), ids), 'advanced');
  }
  return [started[0] && 'TABLE "started"', advanced[0] && 'TABLE "advanced"'].filter(Boolean).join(' UNION ALL ');
}

function addRows(statement: Compound, { table, rows }: TableRows): void {
  const columns = Object.keys(rows[0] as object);
  const insert = insertFromJson(table, columns, statement.argument(jsonOf(rows)));
  statement.add(`${insert} WHERE ${IS_WRITTEN} ${rules.onConflict(table, columns)}`);
}

/** Gives the query for the changes of the commits that are written, as one text. */
function writtenChanges(statement: Compound, commits: Commit[]): string {
  const changes = commits.flatMap((commit) =>
    changesOf([commit], ['stored']).map((change) => ({ runId: commit.run.id, change })),
  );
  return `SELECT json_agg("change")::text FROM json_to_recordset(${statement.argument(jsonOf(changes))})
    AS changes ("runId" text, "change" json) WHERE ${IS_WRITTEN} HAVING count(*) > 0`;
}

/** The commits' rows, cut into what one statement takes. There is at least one such load. */
function loadsOf(commits: Commit[]): TableRows[][] {
  const loads: TableRows[][] = [];
  let [load, length]: [TableRows[], number] = [[], 0];
  for (const table of rules.TABLES) {
    for (const rows of inBatches(commits.flatMap((commit): object[] => commit.rows[table]))) {
      if (length > TEXT_PER_STATEMENT) {
        loads.push(load);
        [load, length] = [[], 0];
      }
      load.push({ table, rows });
      length += textLength(rows);
    }
  }
  return [...loads, load];
}

/** One statement a load, the first with the runs' own rows. Gives the ids of the runs that took their commits. */
async function writeLoads(sql: Sql, feed: NotifiedFeed, commits: Commit[], loads: TableRows[][]): Promise<Set<string>> {
  let written: string[] | undefined;
  for (const load of loads) {
    const statement = new Compound();
    const known = written && `SELECT unnest(string_to_array(${statement.argument(written.join(' '))}, ' ')) AS "id"`;
    statement.add(known ?? addRuns(statement, commits), 'written');
    for (const rows of load) addRows(statement, rows);
    if (!known) feed.record(statement, writtenChanges(statement, commits));
    written = (await sql.query<{ id: string }>(statement.text('TABLE "written"'), ...statement.values)).map(
      ({ id }) => id,
    );
  }
  return new Set(written);
}

function hasFollowUps({ move, answers }: Commit): boolean {
  return move !== undefined || answers.length > 0;
}

async function writeFollowUps(sql: Sql, commits: Commit[]): Promise<void> {
  for (const { answers } of commits) for (const { id, answer } of answers) await sql.query(rules.ANSWER, id, answer);
  const moves = movesOf(commits);
  for (let next = moves.next(); !next.done; ) next = moves.next(await sql.query(...next.value));
}

function write(pool: Pool, feed: NotifiedFeed, commits: Commit[]): Promise<Set<string>> {
  const loads = loadsOf(commits);
  if (loads.length === 1 && !commits.some(hasFollowUps)) return writeLoads(pool.preparing(BEGIN), feed, commits, loads);
  return pool.transaction(BEGIN, async (sql) => {
    await lockLines(sql, commits);
    const written = await writeLoads(sql, feed, commits, loads);
    await writeFollowUps(
      sql,
      commits.filter(({ run }) => written.has(run.id)),
    );
    return written;
  });
}

async function refusal(sql: Sql, commit: Commit): Promise<CommitResult> {
  const [found] = await sql.query<rules.EarlierTry>(rules.FIND_EARLIER_TRY, commit.run.id, commit.head.seq);
  return rules.refusalOf(commit, found);
}

export async function writeCommits(pool: Pool, feed: NotifiedFeed, commits: Commit[]): Promise<CommitResult[]> {
  const written = await write(pool, feed, commits);
  const results: CommitResult[] = [];
  for (const commit of commits) results.push(written.has(commit.run.id) ? 'stored' : await refusal(pool, commit));
  return results;
}
