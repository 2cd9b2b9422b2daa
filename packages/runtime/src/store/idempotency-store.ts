import { sha256 } from './chain.ts';
import type { Sql } from './database.ts';

/** Printable ASCII that fits in an index, and cannot be taken for the digest of another key. */
const PLAIN_KEY = /^(?!sha256:)[ -~]{0,200}$/;

/** The key as the run's row holds it. The unique index on it and the workflow is what makes one key give one run. */
export function storedKey(key: string): string {
  return PLAIN_KEY.test(key) ? key : `sha256:${sha256(JSON.stringify(key))}`;
}

export async function findRunByKey(sql: Sql, workflow: string, key: string): Promise<string | undefined> {
  const text = 'SELECT "id" FROM "Run" WHERE "workflow" = $1 AND "idempotencyKey" = $2';
  const [run] = await sql.query<{ id: string }>(text, workflow, storedKey(key));
  return run?.id;
}
