import { type Store, storedKey } from '@reweave/runtime';
import { indexNewRuns } from './index-runs.ts';
import { fold } from './text.ts';

/** With more matches than this, a page is filled sooner by trying the newest runs than by sorting all that match. */
const MANY = 5000;
/** A short term is looked up by the trigrams that begin with it, unless they are more than this. */
const MOST_TRIGRAMS = 200;
/** Or unless their number times their runs is more than this, which is what it costs the index to merge them. */
const MOST_MERGING = 1_000_000;

/** Adds an argument to a statement, and gives its placeholder. */
export type Bind = (value: string | number) => string;
export type Condition = (bind: Bind) => string;

export interface Filter {
  meets: Condition;
  /** `Run`, as a statement should name it to try the condition on many runs. */
  runs: string;
}

/** The runs that a search finds. */
export interface Match {
  /** A condition on `Run`, for a statement that reads a page. */
  forPage: Condition;
  /** How many they are, or how many of them meet a filter. */
  count(filter?: Filter): Promise<number>;
}

/** The texts that hold a term, as the source of a statement. */
interface Hits {
  rows: Condition;
  /** The same, with a column `runId`. */
  runs: Condition;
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

function countBoth(store: Store, filter: Condition, matches: Condition, runs = '"Run"'): Promise<number> {
  return countOf(store, (bind) => `${runs} WHERE ${filter(bind)} AND ${matches(bind)}`);
}

/** The planner knows how common a pattern is, and chooses for itself. */
function onPostgresql(store: Store, terms: string[]): Match {
  const patterns = terms.map((term) => `%${term.replace(/[\\%_]/g, '\\$&')}%`);
  const texts = (bind: Bind): string =>
    `"RunSearch" WHERE ${patterns.map((pattern) => `"text" LIKE ${bind(pattern)}`).join(' OR ')}`;
  const matches: Condition = (bind) => `"id" IN (SELECT "runId" FROM ${texts(bind)})`;
  return {
    forPage: matches,
    count: (filter) => (filter ? countBoth(store, filter.meets, matches) : countOf(store, texts)),
  };
}

function byTrigrams(terms: string[]): Hits {
  const phrases = terms.map((term) => `"${term.replaceAll('"', '""')}"`).join(' OR ');
  const rows: Condition = (bind) => `"_RunTrigrams" (${bind(phrases)}) AS hits`;
  return { rows, runs: (bind) => `${rows(bind)} CROSS JOIN "_RunNumber" ON "number" = hits.rowid` };
}

/** For a term too short to have a trigram of its own. */
async function byBeginning(store: Store, term: string): Promise<Hits> {
  const trigrams = await select<{ term: string; doc: number }>(
    store,
    (bind) => `SELECT "term", "doc" FROM "_RunTrigramList"
      WHERE "term" >= ${bind(term)} AND "term" <= ${bind(`${term}\u{10ffff}\u{10ffff}`)} LIMIT ${MOST_TRIGRAMS}`,
  );
  const merging = trigrams.length * trigrams.reduce((sum, { doc }) => sum + doc, 0);
  if (trigrams.length < MOST_TRIGRAMS && merging < MOST_MERGING)
    // The term itself finds nothing, and keeps the query from being empty.
    return byTrigrams([term, ...trigrams.map((trigram) => trigram.term)]);
  const rows: Condition = (bind) => `"RunSearch" WHERE "text" GLOB ${bind(`*${term.replace(/[*?[]/g, '[$&]')}*`)}`;
  return { rows, runs: rows };
}

async function onSqlite(store: Store, terms: string[], hits: Hits): Promise<Match> {
  const some = await countOf(store, (bind) => `(SELECT 1 FROM ${hits.rows(bind)} LIMIT ${MANY})`);
  if (some < MANY) {
    const [{ ids } = { ids: '[]' }] = await select<{ ids: string }>(
      store,
      (bind) => `SELECT json_group_array("runId") AS "ids" FROM ${hits.runs(bind)}`,
    );
    const listed: Condition = (bind) => `"id" IN (SELECT value FROM json_each(${bind(ids)}))`;
    return { forPage: listed, count: async (filter) => (filter ? countBoth(store, filter.meets, listed) : some) };
  }
  const tryEach: Condition = (bind) =>
    `(SELECT ${terms.map((term) => `instr("text", ${bind(term)})`).join(' OR ')} FROM "RunSearch" WHERE "runId" = "id")`;
  // It works from the smallest of three sets: the runs that meet the filter, those that do not, and the matches.
  const countWithin = async ({ meets, runs }: Filter): Promise<number> => {
    const inside = await countOf(store, (bind) => `"Run" WHERE ${meets(bind)}`);
    if (inside < MANY) return countBoth(store, meets, tryEach);
    const outside = (await countOf(store, () => '"Run"')) - inside;
    const found = await countOf(
      store,
      (bind) => `(SELECT 1 FROM ${hits.rows(bind)} LIMIT ${outside < inside ? -1 : inside})`,
    );
    // Those outside cost about twice as much each, as no index leads to them.
    if (found < Math.min(inside, 2 * outside))
      return countBoth(store, meets, (bind) => `"id" IN (SELECT "runId" FROM ${hits.runs(bind)})`, runs);
    if (inside <= outside) return countBoth(store, meets, tryEach, runs);
    return found - (await countBoth(store, (bind) => `(${meets(bind)}) IS NOT TRUE`, tryEach, runs));
  };
  return { forPage: tryEach, count: (filter) => (filter ? countWithin(filter) : countOf(store, hits.rows)) };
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
  return onSqlite(store, terms, isShort ? await byBeginning(store, term) : byTrigrams(terms));
}
