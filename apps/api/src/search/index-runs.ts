import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Json, parseJson } from '@reweave/engine';
import { placeholders, type Store, shown } from '@reweave/runtime';
import { searchText } from './text.ts';

const RUNS_A_READ = 50;
/** A longer input is read by itself, when its turn comes. */
const BYTES_READ_TOGETHER = 100_000;
/** Indexing blocks the event loop, so a transaction takes no more runs once it has this many characters. */
const CHARACTERS_A_WRITE = 100_000;

interface Source {
  id: string;
  key: string | null;
  title: string | null;
  input: string | null;
  longKey: string | null;
}

function storedValue(json: string | null): Json {
  try {
    return parseJson(json ?? 'null');
  } catch {
    // A damaged run must be found too, and must hold up no other.
    return json;
  }
}

function textOf({ id, key, title, input, longKey }: Source): string {
  return searchText(shown([id, storedValue(longKey) ?? key, title, storedValue(input)]));
}

/** Takes runs off the front of the list. Another process may have indexed a run meanwhile, or removed it. */
async function writeSome({ database }: Store, sources: Source[]): Promise<void> {
  const values: string[] = [];
  const rows: string[] = [];
  for (let characters = 0; characters < CHARACTERS_A_WRITE && sources.length > 0; ) {
    const source = sources.shift() as Source;
    const select = 'SELECT "input" FROM "RunSource" WHERE "runId" = $1';
    source.input ??= (await database.query<Source>(select, source.id))[0]?.input ?? null;
    const text = textOf(source);
    characters += text.length;
    rows.push(`($${values.push(source.id)}, $${values.push(text)})`);
  }
  await database.query(
    `INSERT INTO "RunSearch" ("runId", "text") SELECT * FROM (VALUES ${rows.join(', ')}) AS texts
    WHERE EXISTS (SELECT 1 FROM "Run" WHERE "id" = column1) ON CONFLICT DO NOTHING`,
    ...values,
  );
}

/** Adds those of these runs to the search index that it lacks. */
export async function indexRuns(store: Store, ids: string[]): Promise<void> {
  for (let start = 0; start < ids.length; start += RUNS_A_READ) {
    const part = ids.slice(start, start + RUNS_A_READ);
    const sources = await store.database.query<Source>(
      `SELECT "id", r."idempotencyKey" AS "key", r."title", s."longKey",
        CASE WHEN octet_length(s."input") <= ${BYTES_READ_TOGETHER} THEN s."input" END AS "input"
      FROM "Run" r LEFT JOIN "RunSource" s ON s."runId" = "id"
      WHERE "id" IN (${placeholders(part)}) AND NOT EXISTS (SELECT 1 FROM "RunSearch" WHERE "runId" = "id")
      ORDER BY "id"`,
      ...part,
    );
    for (; sources.length > 0; await nextTurn()) await writeSome(store, sources);
  }
}

/** Completes the index. A run is indexed before it is tallied, so only the few that are not tallied are looked at. */
export async function indexNewRuns(store: Store): Promise<void> {
  const runs = await store.database.query<{ id: string }>(
    `SELECT "id" FROM "Run" WHERE "tallied" = FALSE AND (SELECT "runId" FROM "RunSearch" WHERE "runId" = "id") IS NULL`,
  );
  await indexRuns(store, runs.map(({ id }) => id).sort());
}
