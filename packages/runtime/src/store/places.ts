// The lines in which runs wait under a `limit`. A run joins and leaves its line in the commit that starts or ends it,
// and that commit also admits and wakes whoever is next, so no crash leaves a place taken or a turn unannounced.

import type { Sql, Value } from './database.ts';
import type { Batch } from './journal.ts';
import { wakeText } from './wake-runs.ts';

/** What a commit does to its run's place. One that `stays` only needs the line to hold still. */
export interface PlaceChange {
  line: string;
  runs: number;
  step: 'joins' | 'leaves' | 'stays';
}

type Moved = { run: { id: string }; move?: PlaceChange };
type Statements = Generator<[text: string, ...values: Value[]], void, { runId: string }[]>;

/** An admitted run is due by any clock. That of the run which made room may be ahead of all others. */
const LONG_AGO = 1;

const LEAVE = 'DELETE FROM "Place" WHERE "runId" = $1';
const JOIN = `INSERT INTO "Place" ("runId", "line", "position", "runs", "admitted")
  VALUES ($1, $2, (SELECT coalesce(max("position"), 0) + 1 FROM "Place" WHERE "line" = $2), $3, FALSE)`;
/** The newest run's limit holds for the whole line, so an edit of the file does not wait behind the old one. */
const ADMIT = `UPDATE "Place" SET "admitted" = TRUE WHERE NOT "admitted" AND "runId" IN (
  SELECT "runId" FROM "Place" WHERE "line" = $1 ORDER BY "position"
  LIMIT coalesce((SELECT "runs" FROM "Place" WHERE "line" = $1 ORDER BY "position" DESC LIMIT 1), 0)) RETURNING "runId"`;

const AHEAD =
  'FROM "Place" AS "own" JOIN "Place" AS "other" USING ("line") WHERE "other"."position" < "own"."position"';
const OF_A_WAITING_RUN = '"own"."runId" = $1 AND NOT "own"."admitted"';

export function moveOf({ state: { head }, events }: Batch): PlaceChange | undefined {
  if (!head.limit) return undefined;
  const { line, runs } = head.limit;
  const has = (...types: string[]): boolean => events.some(({ type }) => types.includes(type));
  if (head.awaitsTurn) return { line, runs, step: has('RunStarted', 'RunReopened') ? 'joins' : 'stays' };
  return has('RunFinished') ? { line, runs, step: 'leaves' } : undefined;
}

/** The statements of these commits' moves, each of which is answered with its rows. Both commit paths run them. */
export function* movesOf(commits: Moved[]): Statements {
  for (const { run, move } of commits) {
    if (!move || move.step === 'stays') continue;
    yield [LEAVE, run.id];
    if (move.step === 'joins') yield [JOIN, run.id, move.line, move.runs];
    for (const { runId } of yield [ADMIT, move.line]) yield [wakeText([runId]), runId, LONG_AGO];
  }
}

export async function isAdmitted(sql: Sql, runId: string): Promise<boolean> {
  return (await sql.query('SELECT 1 FROM "Place" WHERE "runId" = $1 AND "admitted"', runId)).length > 0;
}

/** The runs that have the places which this one waits for, oldest first. None if it does not wait. */
export async function holdersAhead(sql: Sql, runId: string): Promise<string[]> {
  const text = `SELECT "other"."runId" ${AHEAD} AND ${OF_A_WAITING_RUN} AND "other"."admitted" ORDER BY "other"."position"`;
  return (await sql.query<{ runId: string }>(text, runId)).map((row) => row.runId);
}

/** How many unfinished runs came before one that waits. */
export async function countAhead(sql: Sql, runId: string): Promise<number> {
  const [row] = await sql.query<{ count: number }>(
    `SELECT count(*) AS "count" ${AHEAD} AND ${OF_A_WAITING_RUN}`,
    runId,
  );
  return Number(row?.count);
}

/** Whether a line has at least this many unfinished runs. */
export async function lineHolds(sql: Sql, line: string, count: number): Promise<boolean> {
  const last = 'SELECT 1 FROM "Place" WHERE "line" = $1 LIMIT 1 OFFSET $2';
  return count < 1 || (await sql.query(last, line, count - 1)).length > 0;
}
