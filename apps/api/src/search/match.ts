import { type Store, storedKey } from '@reweave/runtime';
import { indexNewRuns } from './index-runs.ts';
import { fold } from './text.ts';

/** With more matches than this, a page is filled sooner by trying the newest runs than by sorting all that match. */
const MANY = 5000;

/** Adds an argument to a statement, and gives its placeholder. */
export type Bind = (value: string | number) => string;
export type Condition = (bind: Bind) => string;

/** The runs that a search finds, as conditions on `Run`. The two are equivalent. */
export interface Match {
  /** For a statement that reads every match. */
  all: Condition;
  /** For one that stops after a few. */
  first: Condition;
  count(): Promise<number>;
}

async function countOf({ database }: Store, source: Condition): Promise<number> {
  const values: (string | number)[] = [];
  const text = `SELECT COUNT(*) AS "count" FROM ${source((value) => `$${values.push(value)}`)}`;
  return (await database.query<{ count: number }>(text, ...values))[0]?.count ?? 0;
}

/** The planner knows how common a pattern is, and chooses for itself. */
function onPostgresql(store: Store, terms: string[]): Match {
  const patterns = terms.map((term) => `%${term.replace(/[\\%_]/g, '\\$&')}%`);
  const texts: Condition = (bind) => `"RunSearch" WHERE ${patterns.map((p) => `"text" LIKE ${bind(p)}`).join(' OR ')}`;
  const all: Condition = (bind) => `"id" IN (SELECT "runId" FROM ${texts(bind)})`;
  return { all, first: all, count: () => countOf(store, texts) };
}

async function onSqlite(store: Store, terms: string[]): Promise<Match> {
  const holds: Condition = (bind) => `(${terms.map((term) => `instr("text", ${bind(term)})`).join(' OR ')})`;
  const phrases = terms.map((term) => `"${term.replaceAll('"', '""')}"`).join(' OR ');
  const hasTrigrams = terms.every((term) => [...term].length >= 3);
  const found: Condition = hasTrigrams
    ? (bind) => `"_RunTrigrams" (${bind(phrases)}) AS hits`
    : (bind) => `"RunSearch" WHERE ${holds(bind)}`;
  const join = hasTrigrams ? 'CROSS JOIN "_RunNumber" ON "number" = hits.rowid' : '';
  const all: Condition = (bind) => `"id" IN (SELECT "runId" FROM ${found(bind)} ${join})`;
  const each: Condition = (bind) => `(SELECT ${holds(bind)} FROM "RunSearch" WHERE "runId" = "id")`;
  const some = await countOf(store, (bind) => `(SELECT 1 FROM ${found(bind)} LIMIT ${MANY})`);
  return some < MANY
    ? { all, first: all, count: async () => some }
    : { all, first: each, count: () => countOf(store, found) };
}

/** Undefined for a blank search, which every run meets. */
export async function matchRuns(store: Store, search: string): Promise<Match | undefined> {
  // Lists show a short id after an ellipsis, which is copied with it.
  const term = fold(search.trim().replace(/^…(?=.)/, ''));
  if (term === '') return undefined;
  await indexNewRuns(store);
  // Of a long key, a run of format 1 has only the digest.
  const terms = storedKey(search) === search ? [term] : [term, storedKey(search)];
  return store.database.provider === 'sqlite' ? onSqlite(store, terms) : onPostgresql(store, terms);
}
