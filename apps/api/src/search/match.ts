import { type Store, storedKey } from '@reweave/runtime';
import { indexNewRuns } from './index-runs.ts';
import { fold } from './text.ts';

/** With more matches than this, a page is filled sooner by trying the newest runs than by sorting all that match. */
const MANY = 5000;

/** Adds an argument to a statement, and gives its placeholder. */
export type Bind = (value: string | number) => string;
export type Condition = (bind: Bind) => string;

/** The runs that a search finds. */
export interface Match {
  /** A condition on `Run`, for a statement that reads a page. */
  forPage: Condition;
  /** An equivalent one for a statement that counts, given a way to count the runs that meet its other conditions. */
  forCount(others: () => Promise<number>): Promise<Condition>;
  count(): Promise<number>;
}

export function select<Row>({ database }: Store, statement: (bind: Bind) => string): Promise<Row[]> {
  const values: (string | number)[] = [];
  const text = statement((value) => `$${values.push(value)}`);
  return database.query(text, ...values);
}

export async function countOf(store: Store, source: (bind: Bind) => string): Promise<number> {
  const [row] = await select<{ count: number }>(store, (bind) => `SELECT COUNT(*) AS "count" FROM ${source(bind)}`);
  return row?.count ?? 0;
}

/** The planner knows how common a pattern is, and chooses for itself. */
function onPostgresql(store: Store, terms: string[]): Match {
  const patterns = terms.map((term) => `%${term.replace(/[\\%_]/g, '\\$&')}%`);
  const texts = (bind: Bind): string =>
    `"RunSearch" WHERE ${patterns.map((pattern) => `"text" LIKE ${bind(pattern)}`).join(' OR ')}`;
  const matches: Condition = (bind) => `"id" IN (SELECT "runId" FROM ${texts(bind)})`;
  return { forPage: matches, forCount: async () => matches, count: () => countOf(store, texts) };
}

function holds(terms: string[], bind: Bind): string {
  return terms.map((term) => `instr("text", ${bind(term)})`).join(' OR ');
}

/** Tries each run that a statement comes to, which beats listing the matches when they are the more numerous. */
function tryEach(terms: string[]): Condition {
  return (bind) => `(SELECT ${holds(terms, bind)} FROM "RunSearch" WHERE "runId" = "id")`;
}

async function byTrigrams(store: Store, terms: string[]): Promise<Match> {
  const phrases = terms.map((term) => `"${term.replaceAll('"', '""')}"`).join(' OR ');
  const hits = (bind: Bind): string => `"_RunTrigrams" (${bind(phrases)}) AS hits`;
  const countUpTo = (most: number): Promise<number> =>
    countOf(store, (bind) => `(SELECT 1 FROM ${hits(bind)} LIMIT ${bind(most)})`);
  const listed: Condition = (bind) =>
    `"id" IN (SELECT "runId" FROM ${hits(bind)} CROSS JOIN "_RunNumber" ON "number" = hits.rowid)`;
  const some = await countUpTo(MANY);
  if (some < MANY) return { forPage: listed, forCount: async () => listed, count: async () => some };
  return {
    forPage: tryEach(terms),
    async forCount(others) {
      const rivals = await others();
      return (await countUpTo(rivals)) < rivals ? listed : tryEach(terms);
    },
    count: () => countOf(store, hits),
  };
}

/** For a term too short to have a trigram. Every text is read, once. */
async function byScan(store: Store, terms: string[]): Promise<Match> {
  const [{ count, ids } = { count: 0, ids: '[]' }] = await select<{ count: number; ids: string }>(
    store,
    (bind) =>
      `SELECT COUNT(*) AS "count", json_group_array("runId") AS "ids" FROM "RunSearch" WHERE ${holds(terms, bind)}`,
  );
  const listed: Condition = (bind) => `"id" IN (SELECT value FROM json_each(${bind(ids)}))`;
  return { forPage: count < MANY ? listed : tryEach(terms), forCount: async () => listed, count: async () => count };
}

/** Undefined for a blank search, which every run meets. */
export async function matchRuns(store: Store, search: string): Promise<Match | undefined> {
  // Lists show a short id after an ellipsis, which is copied with it.
  const term = fold(search.trim().replace(/^…(?=.)/, ''));
  if (term === '') return undefined;
  await indexNewRuns(store);
  const isShort = [...term].length < 3;
  // Of a long key, a run of format 1 has only the digest.
  const terms = isShort || storedKey(search) === search ? [term] : [term, storedKey(search)];
  if (store.database.provider === 'postgresql') return onPostgresql(store, terms);
  return isShort ? byScan(store, terms) : byTrigrams(store, terms);
}
