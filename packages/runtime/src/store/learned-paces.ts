import type { LearnedPace } from '../rates/learned-pace.ts';
import type { Sql } from './database.ts';

/** `version` is 0 for a route with no row. */
export interface PaceRow {
  version: number;
  pace?: LearnedPace;
}

export interface PaceTable {
  read(route: string): Promise<PaceRow>;
  /** Resolves with false, and writes nothing, if another process has written the row since that version. */
  write(route: string, version: number, pace: LearnedPace, now: number): Promise<boolean>;
}

const COMPARE_AND_SET = `INSERT INTO "LearnedPace" ("route", "version", "forgottenAt", "state") VALUES ($1, $2, $3, $4)
  ON CONFLICT ("route") DO UPDATE SET "version" = $2, "forgottenAt" = $3, "state" = $4
  WHERE "LearnedPace"."version" = excluded."version" - 1 RETURNING "route"`;

export function paceTable(sql: Sql): PaceTable {
  return {
    async read(route) {
      const text = 'SELECT "version", "state" FROM "LearnedPace" WHERE "route" = $1';
      const [row] = await sql.query<{ version: number; state: string }>(text, route);
      return row ? { version: row.version, pace: JSON.parse(row.state) } : { version: 0 };
    },
    async write(route, version, pace, now) {
      // Each new row clears out those that are of no more use, so the table needs no upkeep.
      if (version === 0) await sql.query('DELETE FROM "LearnedPace" WHERE "forgottenAt" < $1', now);
      return (await sql.query(COMPARE_AND_SET, route, version + 1, pace.forgottenAt, JSON.stringify(pace))).length > 0;
    },
  };
}

/** Those that are not forgotten, by route. */
export async function readLearnedPaces(sql: Sql, now: number): Promise<(LearnedPace & { route: string })[]> {
  const text = 'SELECT "route", "state" FROM "LearnedPace" WHERE "forgottenAt" > $1 ORDER BY "route"';
  const rows = await sql.query<{ route: string; state: string }>(text, now);
  return rows.map(({ route, state }) => ({ route, ...JSON.parse(state) }));
}
