import type { Database, Sql, Value } from './database.ts';
import type * as Row from './generated/sqlite/browser.ts';

/** The subjects that have had an output since that time. */
export async function observedSubjects(sql: Sql, since: number): Promise<string[]> {
  // The `|| ''` keeps SQLite on the index by time.
  const active = `SELECT DISTINCT "subject" || '' AS "subject" FROM "Observation" WHERE "at" >= $1`;
  return (await sql.query<{ subject: string }>(active, since)).map(({ subject }) => subject);
}

/** Oldest first. */
export async function latestObservations(sql: Sql, subject: string, most: number): Promise<Row.Observation[]> {
  const latest = 'SELECT * FROM "Observation" WHERE "subject" = $1 ORDER BY "at" DESC LIMIT $2';
  return (await sql.query<Row.Observation>(latest, subject, most)).reverse();
}

export function episodesOf(sql: Sql, subject: string): Promise<Row.DriftEpisode[]> {
  return sql.query('SELECT * FROM "DriftEpisode" WHERE "subject" = $1', subject);
}

/** The episode and its dead letter are one transaction, so of several processes one writes them. It gets true. */
export function addEpisode(
  database: Database,
  { subject, sign, baseline }: Row.DriftEpisode,
  letter: Record<string, Value>,
): Promise<boolean> {
  const insert =
    'INSERT INTO "DriftEpisode" ("subject", "sign", "baseline") VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING 1';
  return database.writing(async (sql) => {
    if ((await sql.query(insert, subject, sign, baseline)).length === 0) return false;
    await sql.insert('DeadLetter', [letter]);
    return true;
  });
}

export async function removeEpisode(sql: Sql, subject: string, sign: string): Promise<void> {
  await sql.query('DELETE FROM "DriftEpisode" WHERE "subject" = $1 AND "sign" = $2', subject, sign);
}
