import type { Traffic } from '@reweave/engine';
import type { Database, Sql } from './database.ts';
import { placeholders } from './statements.ts';

const ADD = `INSERT INTO "BreakerTraffic" ("breakerId", "minute", "calls", "errors") VALUES ($1, $2, $3, $4)
  ON CONFLICT ("breakerId", "minute") DO UPDATE
  SET "calls" = "BreakerTraffic"."calls" + excluded."calls", "errors" = "BreakerTraffic"."errors" + excluded."errors"`;

export interface TrafficTally {
  breakerId: string;
  minute: number;
  calls: number;
  errors: number;
}

export function addTraffic(database: Database, tallies: TrafficTally[]): Promise<void> {
  return database.writing(async (sql) => {
    for (const { breakerId, minute, calls, errors } of tallies) await sql.query(ADD, breakerId, minute, calls, errors);
  });
}

/** That of whichever of these breakers has had the most errors since that time. */
export async function worstTraffic(sql: Sql, breakerIds: string[], since: number): Promise<Traffic | undefined> {
  const [worst] = await sql.query<Traffic>(
    `SELECT SUM("calls") AS "calls", SUM("errors") AS "errors" FROM "BreakerTraffic"
      WHERE "breakerId" IN (${placeholders(breakerIds)}) AND "minute" > $${breakerIds.length + 1}
      GROUP BY "breakerId" ORDER BY 2 DESC LIMIT 1`,
    ...breakerIds,
    since,
  );
  return worst && { calls: Number(worst.calls), errors: Number(worst.errors) };
}

export async function pruneTraffic(database: Database, before: number): Promise<void> {
  await database.writing((sql) => sql.query('DELETE FROM "BreakerTraffic" WHERE "minute" < $1', before));
}
